import django
from django.conf import settings

settings.configure()
django.setup()

from frontend.locale.extraction import CATALOGS, update_catalog  # noqa: E402

for path in CATALOGS:
    update_catalog(path)
