import pytest

from moot.evidence.outline import GRAMMARS, LANGUAGES, outline
from moot.evidence.pages import page_of

SAMPLES = {
    "a.py": "class Store:\n    def save(self):\n        pass\n",
    "a.js": "class Store {\n  save() {\n  }\n}\n",
    "a.ts": "class Store {\n  private save = async (): Promise<void> => {\n  };\n}\n",
    "a.tsx": "const Store = {\n  save: () => {\n  },\n};\n",
    "a.go": "package a\nfunc (s *Store[T]) save() {\n}\n",
    "a.rs": "impl<T> Store<T> {\n    fn save(&self) {\n    }\n}\n",
    "a.java": "class Store {\n  void save() {\n  }\n}\n",
    "a.cs": "class Store {\n  void save() {\n  }\n}\n",
    "a.kt": "class Store {\n  fun save() {\n  }\n}\n",
    "a.swift": "class Store {\n  func save() {\n  }\n}\n",
    "a.scala": "class Store {\n  def save() = {\n  }\n}\n",
    "a.rb": "class Store\n  def self.save\n  end\nend\n",
    "a.php": "<?php class Store {\n  function save() {\n  }\n}\n",
    "a.cpp": "\nint *Store::save() {\n}\n",
    "a.ex": "defmodule Store do\n  def save do\n  end\nend\n",
}


@pytest.mark.parametrize("path", SAMPLES)
def test_a_method_has_its_owner_and_its_lines(path):
    last = outline(path, page_of(SAMPLES[path]))[-1]
    assert (last.title, last.kind, last.line, last.end_line) == ("Store.save", "function", 2, 3)


def test_every_grammar_knows_the_kinds_listed_for_it():
    assert set(LANGUAGES.values()) == set(GRAMMARS)
    assert not any(outline(f"a{suffix}", {1: ""}) for suffix in LANGUAGES)


def test_a_page_with_gaps_is_read_by_indentation():
    [found] = outline("a.py", {40: "def save(", 41: "    x,", 42: "):", 43: "    pass", 90: "    far()"})
    assert (found.name, found.line, found.end_line) == ("save", 40, 43)
