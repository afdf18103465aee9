"""The product's own settings, in a state folder that lasts as long as the test process."""

import atexit
import os
import shutil
import tempfile

os.environ["MEDALBOARD_HOME"] = tempfile.mkdtemp(prefix="medalboard-test-")
atexit.register(shutil.rmtree, os.environ["MEDALBOARD_HOME"], ignore_errors=True)
for name in ("DATABASE_URL", "REDIS_URL"):  # Never a developer's real services.
    os.environ.pop(name, None)

from server.settings import *  # noqa: E402, F403
from server.settings import DATABASES, HOME  # noqa: E402

# A file rather than memory, so that threads meet the same locks as in the product.
DATABASES["default"]["TEST"] = {"NAME": HOME / "test.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
