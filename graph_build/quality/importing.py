"""Imports Great Expectations at little more than half its usual cost, which is a fifth of a small build's."""

import gc
import sys
from importlib import import_module
from types import ModuleType
from typing import Any

# Imported along with Great Expectations, for checks and renderings that the audit never asks for.
DEFERRED = ("scipy.stats", "altair", "jsonschema", "mistune")


class _Deferred(ModuleType):
    """Stands for a module until something in it is used. LazyLoader would load it at the next `import` statement."""

    def __getattr__(self, name: str) -> Any:
        self.withdraw()
        return getattr(import_module(self.__name__), name)

    def withdraw(self) -> None:
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]


def import_great_expectations() -> Any:
    if "great_expectations" not in sys.modules:
        stand_ins, collecting = [_Deferred(name) for name in DEFERRED], gc.isenabled()
        for module in stand_ins:
            sys.modules.setdefault(module.__name__, module)
        # The import makes a great many objects that live as long as the process, and none that is garbage.
        gc.disable()
        try:
            import_module("great_expectations")
        finally:
            for module in stand_ins:
                module.withdraw()
            if collecting:
                gc.freeze()
                gc.enable()
    return import_module("great_expectations")
