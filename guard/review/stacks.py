"""The policy files that hold in one folder, before and after a change. They are compared by what they mean together."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from guard import jsonc
from guard.configs.files import Tree
from guard.findings.review import POLICY
from guard.model import Finding, GuardError
from guard.policy.layers import Layer, Policy
from guard.policy.lookup import policy_sources


@dataclass
class PolicyFiles:
    """One side's. A broken file counts as missing, and its error is kept."""

    tree: Tree
    home: str
    documents: dict[str, jsonc.Document] = field(default_factory=dict)
    errors: list[str] = field(default_factory=list)
    _layers: dict[str, Layer | None] = field(default_factory=dict)

    def layers(self, folders: Sequence[str]) -> Iterator[Layer]:
        for source in policy_sources(self.home, folders):
            if source.path not in self._layers:
                self._layers[source.path] = None
                try:
                    if (data := self.tree.read(source.path)) is not None:
                        self._layers[source.path] = Layer(
                            source.path, data, source.scope, home=self.home, base=source.base
                        )
                        self.documents[source.path] = jsonc.parse(data, source.path)
                except GuardError as error:
                    self.errors.append(str(error))
            if layer := self._layers[source.path]:
                yield layer


@dataclass(frozen=True)
class Stacks:
    """Only the repository's own files: a review must not depend on whose machine it runs on."""

    old: Policy
    new: Policy
    home: str
    documents: Mapping[str, jsonc.Document]
    """Each file as it is now or, if it is gone, as it was."""

    def finding(self, layer: Layer, keys: Sequence[str | int], message: str) -> Finding:
        line = self.documents[layer.path].line(keys)
        return Finding(POLICY.id, POLICY.severity, "", message, POLICY.remedy, layer.path, line)

    def setting(self, key: str, message: str) -> Finding:
        """At the file that sets the dotted `key` now, or else did."""
        keys, layers = key.split("."), [*reversed(self.new.layers), *self.old.layers]
        setting = (
            layer for layer in layers if jsonc.value_at(layer.file.model_dump(include={keys[0]}), *keys) is not None
        )
        return self.finding(next(setting, layers[0]), keys, message)

    def before(self, layer: Layer) -> Iterable[Layer]:
        """What a file was: itself, or else those that are gone, since it may have been moved."""
        present = {each.path for each in self.new.layers}
        same = [each for each in self.old.layers if each.path == layer.path]
        return same or [each for each in self.old.layers if each.path not in present and each.base == layer.base]
