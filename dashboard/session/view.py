"""What is chosen on the pages. It lies in the settings, so undo, links and files all have it."""

from dataclasses import dataclass, replace
from typing import Any

from .chosen import Opened
from .workspace import Workspace


@dataclass(frozen=True)
class View:
    """That of the table, or of the saved model. A name starts with its page's: "boundaries.x".

    A value may come from a link or a file, or from other columns, so check what `get` gives.
    """

    work: Workspace
    of_model: bool = False

    def get(self, name: str) -> Any:
        return self.opened.settings.view.get(name)

    def set(self, name: str, value: Any, is_step: bool = True) -> None:
        """None goes back to the default. Opening a tab is no step to undo."""
        work, settings = self.work, self.opened.settings
        view = {key: old for key, old in (settings.view | {name: value}).items() if old is not None}
        changed = replace(self.opened, settings=settings.model_copy(update={"view": view}))
        with work.transaction(is_step, view_only=True):
            if self.of_model:
                work.chosen = work.chosen.with_model(changed)
            else:
                work.chosen = work.chosen.showing(changed)

    @property
    def opened(self) -> Opened:
        chosen = self.work.chosen
        return chosen.model if self.of_model and chosen.model else chosen.table
