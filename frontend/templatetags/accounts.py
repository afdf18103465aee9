from django import template
from django.conf import settings

register = template.Library()


@register.simple_tag
def signup_is_open() -> bool:
    return bool(settings.ACCOUNT_SIGNUP_ENABLED)


@register.simple_tag
def mail_is_printed() -> bool:
    return not settings.EMAIL_URL
