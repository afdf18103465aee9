"""Finding a bundle's own run.yaml among the files that its agents wrote."""

from grading.bundles.errors import BundleRefused
from grading.bundles.layouts.conventions import RECORD_FOLDERS, looks_like_attempt, wrapper_of
from grading.bundles.limits import MAX_MANIFEST_BYTES
from grading.bundles.paths import name_of
from grading.bundles.text import quote
from grading.bundles.tree import Tree

_MANIFEST_NAMES = {"run.yaml", "run.yml"}


def find_manifest(tree: Tree) -> bytes | None:
    """The outermost run.yaml that is not within an attempt. Refuses equally placed ones that differ.

    An oversized file is cut just past the limit, for `parse_manifest` to refuse.
    """
    wrapper = wrapper_of(tree)

    def is_agents(folder: str) -> bool:
        within_bundle = len(folder) > len(wrapper)
        return within_bundle and (name_of(folder) in RECORD_FOLDERS or looks_like_attempt(tree, folder))

    written_by_agents = {path for top in tree.outermost_folders(is_agents) for path in tree.files_under(top)}
    candidates = [
        path
        for path in tree.files
        if name_of(path).lower() in _MANIFEST_NAMES and path not in written_by_agents
    ]
    if not candidates:
        return None
    depth = min(path.count("/") for path in candidates)
    first, *others = (tree.files[path] for path in candidates if path.count("/") == depth)
    for other in others:
        if other.sha256 != first.sha256:
            raise BundleRefused(
                f"The bundle holds two different manifests, {quote(first.path)} and {quote(other.path)}. "
                "Keep one, or put the one that counts in the folder above them."
            )
    return first.head(MAX_MANIFEST_BYTES + 1)
