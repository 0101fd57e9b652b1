"""A change as a patch, and a patch as a change."""

import codecs
import os
from collections.abc import Iterator
from pathlib import Path

from tillproof.core.errors import HarnessError, InputError
from tillproof.engine.git import git_alone
from tillproof.repair import trees
from tillproof.repair.change import Change, Content, Edit
from tillproof.repair.original import Original
from tillproof.system import user_files
from tillproof.system.scratch import scratch_folder

LARGEST_PATCH_BYTES = 100 * user_files.MB
_AS_THEY_ARE = "* -text -filter -ident -working-tree-encoding !diff\n"


def as_patch(change: Change, context_lines: int = 3) -> bytes:
    with scratch_folder("repair") as scratch:
        repository, tree = scratch / "git", scratch / "tree"
        tree.mkdir()

        def git(*arguments: str) -> bytes:
            done = git_alone(tree, *arguments, repository=repository)
            if done.returncode:
                said = done.stderr.decode(errors="replace").strip()
                raise HarnessError("git could not make the patch.", output=said)
            return done.stdout

        git("init")
        trees.put(repository, "info/attributes", Content(_AS_THEY_ARE.encode()))
        sides = []
        for edits in ([Edit(e.path, None, e.before) for e in change if e.before], change):
            trees.make(tree, edits)
            git("add", "--all", "--force")
            sides.append(git("write-tree").decode().strip())
        return git("diff-tree", "--patch", "--binary", "--no-renames", f"-U{context_lines}", *sides)


def is_patch(head: bytes) -> bool:
    return head.startswith((b"diff ", b"--- "))


def read_patch(path: Path, *, may_be_empty: bool = False) -> bytes:
    try:
        data = user_files.read_bytes(path, LARGEST_PATCH_BYTES)
    except user_files.Missing as error:
        raise InputError(f"There is no patch at {path}.", error.hint or "Check the path.") from None
    if not (data.strip() or may_be_empty):
        raise InputError(f"{path} is empty.", "Make it with `git diff`.")
    return data


def as_change(patch: bytes, name: str, original: Original) -> Change:
    """A path that leads out of the source comes back as an edit, for the gates to refuse."""
    if not patch.strip():
        return ()
    first_complaint = ""
    with scratch_folder("repair") as scratch:
        file, tree = scratch / "patch", scratch / "tree"
        for text in _spellings(patch):
            file.write_bytes(text)
            for depth in _depths(file, original):
                paths = _paths(file, depth)
                if outside := [path for path in paths if not _can_be_patched(path, original)]:
                    return tuple(Edit(path, None, Content(b"")) for path in outside)
                trees.remove(tree)
                tree.mkdir()
                before = {path: original.content(path) for path in paths}
                trees.make(tree, (Edit(path, None, old) for path, old in before.items() if old))
                done = git_alone(tree, "apply", "--whitespace=nowarn", f"-p{depth}", file)
                if done.returncode == 0:
                    edits = (Edit(p, old, trees.content_at(tree, p)) for p, old in before.items())
                    return tuple(edit for edit in edits if edit.before != edit.after)
                undone = git_alone(tree, "apply", "--reverse", "--check", f"-p{depth}", file)
                if undone.returncode == 0:
                    hint = "The loop needs the shop as it was before: `git stash` the change."
                    raise InputError(f"{name} has been applied to the shop already.", hint)
                first_complaint = first_complaint or done.stderr.decode(errors="replace").strip()
    hint = f"Make it anew with `git diff --relative`, in {original.top}."
    said = original.secrets.redact(first_complaint)
    raise InputError(f"{name} does not apply to the shop as it is now.", hint, said)


def _spellings(patch: bytes) -> Iterator[bytes]:
    """PowerShell saves it as UTF-16, and editors and mail change its line endings."""
    if patch.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        patch = patch.decode("utf-16", "replace").encode()
    patch = patch.removeprefix(codecs.BOM_UTF8)
    patch += b"" if patch.endswith(b"\n") else b"\n"
    yield patch
    if b"\r\n" in patch:
        yield patch.replace(b"\r\n", b"\n")


def _depths(file: Path, original: Original) -> list[int]:
    """How many leading folders to drop. `git diff` starts from the top of the repository."""
    prefix, paths = original.ignored.prefix, _paths(file, 1)
    from_the_top = prefix and paths and all(path.startswith(prefix) for path in paths)
    if prefix and from_the_top and not (original.frozen / prefix).exists():
        return [1 + prefix.count("/")]
    return [1, 0]


def _paths(file: Path, depth: int) -> list[str]:
    """Read backwards too, for the old names of renamed files."""
    paths = set()
    for way in ((), ("--reverse",)):
        listed = git_alone(file.parent, "apply", "--numstat", "-z", f"-p{depth}", *way, file)
        lines = os.fsdecode(listed.stdout).split("\0")[:-1]
        paths |= {line.split("\t", 2)[-1] for line in lines}
    return sorted(paths)


def _can_be_patched(path: str, original: Original) -> bool:
    return trees.is_inside(original.frozen, path) and ".git" not in path.lower().split("/")
