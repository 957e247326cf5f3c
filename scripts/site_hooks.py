"""What MkDocs needs beyond docs/: the README as home page, the API reference, and an order."""

import posixpath
import re
from pathlib import Path
from typing import Any

from mkdocs.structure.files import File, Files

import lrdbench

ROOT = Path(__file__).parent.parent
HOME = "index.md"
# Files at the top of the repository, and their pages.
TOP_PAGES = {
    "README.md": HOME,
    "CHANGELOG.md": "project/changelog.md",
    "CONTRIBUTING.md": "project/contributing.md",
    "LICENSE": "project/licence.md",
    "CITATION.cff": "project/citation.md",
}
_LINK = re.compile(r"(?<=\]\()(?!\w+:|#)[^)#\s]+")
# A page that is made from a file outside docs/ -> that file.
_sources: dict[str, str] = {}


def on_files(files: Files, config: Any) -> Files:
    """Any file or folder of the repository that the manual links to gets a page too."""
    written = ["README.md", "CHANGELOG.md", "CONTRIBUTING.md"]
    written += [f"docs/{file.src_uri}" for file in files.documentation_pages()]
    linked = {_target(name, link) for name in written for link in _LINK.findall(_text(name))}
    for name in sorted({*TOP_PAGES, *linked}):
        if not name.startswith(("docs/", "..", "/")) and (ROOT / name).exists():
            _sources[_page(name)] = name
            files.append(File.generated(config, _page(name), content=_as_markdown(name)))
    files.append(File.generated(config, "reference/api.md", content=_api_reference()))
    config.nav = _navigation([file.src_uri for file in files.documentation_pages()])
    return files


def on_page_markdown(markdown: str, page: Any, **_: Any) -> str:
    """Links are written to work in the repository; point them at the site's pages."""
    here = page.file.src_uri
    source, folder = _sources.get(here, f"docs/{here}"), posixpath.dirname(here) or "."
    return _LINK.sub(
        lambda link: posixpath.relpath(_page(_target(source, link[0])), folder), markdown
    )


def _target(source: str, link: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(source), link))


def _page(name: str) -> str:
    if name.startswith("docs/"):
        return name.removeprefix("docs/")
    return TOP_PAGES.get(name, f"files/{name.replace('/', '-').lstrip('.')}.md")


def _text(name: str) -> str:
    return (ROOT / name).read_text(encoding="utf-8")


def _as_markdown(name: str) -> str:
    path = ROOT / name
    if path.suffix == ".md":
        return _text(name)
    if path.is_dir():
        listed = (f"- `{each.name}`" for each in sorted(path.iterdir()) if each.name[0] not in "._")
        return "\n".join([f"# {name}\n", *listed])
    return f"# {name}\n\n````{path.suffix[1:]}\n{_text(name)}````\n"


def _api_reference() -> str:
    homes = sorted(lrdbench._HOMES.items(), key=lambda item: (item[0][0].isupper(), item[0]))
    entries = "\n\n".join(f"::: lrdbench.{home}.{name}" for name, home in homes)
    return f"# Python API\n\nImport each of these from `lrdbench` itself.\n\n{entries}\n"


def _navigation(pages: list[str]) -> list[Any]:
    """A section a folder, in the order of the README's table of pages; unlisted ones go last."""
    readme = _text("README.md")

    def position(page: str) -> tuple[bool, bool, int, str]:
        found = readme.rfind(f"(docs/{page})")
        return page in _sources, found < 0, found, page

    sections: dict[str, list[str]] = {}
    for page in sorted(set(pages) - {HOME}, key=position):
        sections.setdefault(posixpath.dirname(page).capitalize() or "Manual", []).append(page)
    return [{"Home": HOME}, *({title: listed} for title, listed in sections.items())]
