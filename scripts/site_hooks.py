"""What MkDocs needs beyond docs/: the README as home page, the API reference, and an order."""

import posixpath
import re
from pathlib import Path
from typing import Any

from mkdocs.structure.files import File, Files

import lrdbench

ROOT = Path(__file__).parent.parent
# Files at the top of the repository, and their pages.
TOP_PAGES = {
    "README.md": "index.md",
    "CONTRIBUTING.md": "contributing.md",
    "LICENSE": "licence.md",
    "CITATION.cff": "citation.md",
}
_LINK = re.compile(r"(?<=\]\()(?!\w+:|#)[^)#\s]+")


def on_files(files: Files, config: Any) -> Files:
    for name, page in TOP_PAGES.items():
        text = (ROOT / name).read_text(encoding="utf-8")
        if not name.endswith(".md"):
            text = f"# {page.removesuffix('.md').capitalize()}\n\n```\n{text}```\n"
        files.append(File.generated(config, page, content=text))
    files.append(File.generated(config, "reference/api.md", content=_api_reference()))
    config.nav = _navigation([file.src_uri for file in files.documentation_pages()])
    return files


def on_page_markdown(markdown: str, page: Any, **_: Any) -> str:
    """Links are written to work in the repository; point them at the site's pages."""
    here = page.file.src_uri
    folder = "" if here in TOP_PAGES.values() else posixpath.join("docs", posixpath.dirname(here))

    def on_site(link: re.Match[str]) -> str:
        target = posixpath.normpath(posixpath.join(folder, link[0]))
        target = TOP_PAGES.get(target, target.removeprefix("docs/"))
        return posixpath.relpath(target, posixpath.dirname(here) or ".")

    return _LINK.sub(on_site, markdown)


def _api_reference() -> str:
    homes = sorted(lrdbench._HOMES.items(), key=lambda item: (item[0][0].isupper(), item[0]))
    entries = "\n\n".join(f"::: lrdbench.{home}.{name}" for name, home in homes)
    return f"# Python API\n\nImport each of these from `lrdbench` itself.\n\n{entries}\n"


def _navigation(pages: list[str]) -> list[Any]:
    """A section a folder, in the order of the README's table of pages; unlisted ones go last."""
    readme = (ROOT / "README.md").read_text(encoding="utf-8")

    def position(page: str) -> tuple[bool, int, str]:
        found = readme.rfind(f"(docs/{page})")
        return found < 0, found, page

    sections: dict[str, list[str]] = {}
    for page in sorted(set(pages) - set(TOP_PAGES.values()), key=position):
        sections.setdefault(posixpath.dirname(page).capitalize() or "Manual", []).append(page)
    home, *project = TOP_PAGES.values()
    return [{"Home": home}, *({k: v} for k, v in sections.items()), {"Project": project}]
