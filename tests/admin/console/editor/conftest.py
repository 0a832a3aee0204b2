import pytest

from tests.admin.console.editor.driving import Editor


@pytest.fixture
def edit(visit, park):
    def open_editor(name=None, role="designer", **options):
        path = f"spawners/{name}" if name else "new-spawner"
        return Editor(visit(f"/games/{park.name}/{path}", role, **options))

    return open_editor
