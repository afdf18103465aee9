from django.forms.renderers import DjangoTemplates


class Renderer(DjangoTemplates):
    """Gives `{{ form }}` and `{{ field.as_field_group }}` the site's markup."""

    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"
