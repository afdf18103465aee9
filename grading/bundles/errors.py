"""The one way in which a bundle is turned down."""


class BundleRefused(Exception):
    """The bundle's fault. The message is for the uploader, and names the cause."""
