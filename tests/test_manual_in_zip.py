"""The manual as it comes in the Windows zip."""

import re
from urllib.parse import unquote

from scripts.windows.manual import FIRST_PAGE, write_manual


def test_every_link_and_picture_leads_somewhere(tmp_path):
    write_manual(folder := tmp_path / "Manual")
    pages = {file.name: file.read_text("utf-8") for file in folder.glob("*.html")}
    assert 'href="web-app.html"' in pages[FIRST_PAGE]
    for name, page in pages.items():
        for target in re.findall(r'(?:href|src)="(?!https?:)([^"]*)"', page):
            file, _, place = unquote(target).partition("#")
            assert (folder / (file or name)).exists(), (name, target)
            assert not place or f'id="{place}"' in pages[file or name], (name, target)
