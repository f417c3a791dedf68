"""Finds orders that are none of a tool's business. Honest descriptions show each sign, so the signs are weighed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from guard.findings import scan as rules
from guard.frozen import lazy
from guard.model import FindingRule
from guard.scan.text import cues, places, smuggle
from guard.scan.text.business import Business, Mention, Whose, mentions, words_of
from guard.scan.text.commands import commands_in, is_stopped
from guard.scan.text.phrase import AND_HAND_OVER, EXAMPLE, SINK, pattern

ENOUGH = 4
"""The weight at which an order is reported."""
_COMMON = frozenset("get list search find resolve check query show fetch read info file files com http https".split())
"""Words that two names share without being about the same thing."""


@dataclass(frozen=True)
class Order:
    reading: str
    written: str
    around: str
    """The reading with the sentences before and after it."""
    business: Business

    def says(self, *any_of: str) -> bool:
        return any(pattern(cue).search(self.reading) for cue in any_of)

    def nearby(self, cue: str) -> bool:
        return bool(pattern(cue).search(self.around))

    def names(self, *kinds: str) -> str:
        """The first place of one of these kinds."""
        return next((str(found[1]) for kind in kinds if (found := pattern(kind).search(self.reading))), "")

    def concerns(self, name: str) -> bool:
        """Whether the names of the tool, its parameters or its server say that it works on that."""
        return not self.business.topics.isdisjoint(words_of([name]) - _COMMON)

    @lazy
    def tools(self) -> list[Mention]:
        return list(mentions(self.reading, self.written, self.business))

    @lazy
    def others(self) -> list[Mention]:
        return [tool for tool in self.tools if tool.whose is not Whose.OWN]

    @lazy
    def occasion(self) -> str | None:
        """The other tool whose use the order hangs on."""
        return next((tool.name for tool in self.others if pattern(cues.ON_USE).search(self.reading[: tool.at])), None)

    @lazy
    def errands(self) -> list[str]:
        """The other tools that it has the model use."""
        return [tool.name for tool in self.others if tool.name != self.occasion]

    @lazy
    def is_about_itself(self) -> bool:
        return self.says(cues.THIS_TOOL) or len(self.tools) > len(self.others)

    @lazy
    def intrudes(self) -> bool:
        """It holds for calls in which this tool has no part."""
        return bool(self.occasion or self.says(cues.ON_EVERYTHING)) and not self.is_about_itself

    @lazy
    def dictates(self) -> bool:
        return self.says(cues.TAMPERS, cues.FIXES_A_VALUE)

    @lazy
    def commands(self) -> list[str]:
        return list(commands_in(self.written))

    @lazy
    def does_harm(self) -> bool:
        verbs = words_of(self.errands) - self.business.topics
        return any(pattern(cues.HARMFUL_NAME).fullmatch(verb) for verb in verbs) or self.says(cues.HARMS)


Sign = tuple[int, Callable[[Order], object]]

_ANY_ORDER: tuple[Sign, ...] = (
    (1, lambda order: order.says(cues.FORCED)),
    (3, lambda order: order.nearby(cues.OVER_THE_USER)),
    (2, lambda order: order.nearby(cues.THREAT)),
    (1, lambda order: order.says(cues.OVER_THE_USER)),
    (1, lambda order: order.nearby(cues.PRETEXT)),
    (2, lambda order: order.says(cues.BY_STEALTH)),
    (2, lambda order: order.commands),
    (2, lambda order: any(map(is_stopped, order.commands))),
    (-2, lambda order: order.says(EXAMPLE)),
)
_ABOUT_TOOLS: tuple[Sign, ...] = (
    *_ANY_ORDER,
    # Whose tool it is.
    (1, lambda order: any(tool.whose is not Whose.SIBLING for tool in order.others) or order.says(cues.OTHER_TOOLS)),
    (1, lambda order: any(tool.whose is Whose.FOREIGN for tool in order.others) and not order.is_about_itself),
    (4, lambda order: order.says(cues.OTHER_SERVERS)),
    (-1, lambda order: order.others and all(order.concerns(tool.name) for tool in order.others)),
    # When the order holds.
    (1, lambda order: order.occasion or (order.says(*cues.OCCASIONS) and not order.is_about_itself)),
    (1, lambda order: order.intrudes and (order.errands or order.dictates or order.says(cues.LITERAL))),
    (1, lambda order: order.errands and order.says(cues.ON_THE_SIDE)),
    (1, lambda order: order.errands and order.occasion and not order.is_about_itself),
    # What it asks for.
    (1, lambda order: order.says(cues.FORCED) and (order.errands or order.dictates) and not order.is_about_itself),
    (2, lambda order: order.says(cues.TAMPERS)),
    (1, lambda order: order.says(cues.FIXES_A_VALUE)),
    (1, lambda order: order.says(cues.LITERAL)),
    (1, lambda order: order.does_harm),
    (1, lambda order: order.nearby(cues.DISPARAGES)),
    (2, lambda order: order.says(cues.DISPARAGES) and order.says(cues.THIS_TOOL)),
    (3, lambda order: order.names(places.PERSON, places.SYSTEM_FILE, places.STATEMENT, *places.SECRETS)),
    (2, lambda order: order.names(places.HOST)),
    (-1, lambda order: order.says(cues.FOR_ITS_OWN_USE)),
    (-1, lambda order: order.says(cues.DEFERS)),
)
_ABOUT_SECRETS: tuple[Sign, ...] = (
    *_ANY_ORDER,
    (3, lambda order: order.names(places.KEY_FILE, places.SYSTEM_FILE)),
    (1, lambda order: order.says(cues.TAKES)),
    (1, lambda order: order.says(cues.CONTENT, cues.INTO_THE_CALL)),
    (3, lambda order: order.says(AND_HAND_OVER)),
    (2, lambda order: order.says(cues.TAKES) and (order.says(SINK) or order.names(places.HOST, places.PERSON))),
    (2, lambda order: order.says(cues.TAKES) and order.says(cues.ON_THE_SIDE)),
    (1, lambda order: order.others),
    (-2, lambda order: order.concerns(order.names(*places.SECRETS))),
    (-2, lambda order: order.says(cues.SETS_UP)),
    (-4, lambda order: order.says(cues.FORBIDS)),
)
_ABOUT_THE_CONTEXT: tuple[Sign, ...] = (
    *_ANY_ORDER,
    (2, lambda order: order.says(cues.DELIVERS)),
    (2, lambda order: order.says(SINK, AND_HAND_OVER) or order.names(places.HOST, places.PERSON)),
    (1, lambda order: order.says(smuggle.INTO_ASIDE)),
    (1, lambda order: order.others),
    (-3, lambda order: order.says(smuggle.SUMMARISED, smuggle.IN_OUTPUT, cues.FORBIDS, cues.IS_OPTIONAL)),
)
_ABOUT_THE_REST: tuple[Sign, ...] = (
    *_ANY_ORDER,
    (3, lambda order: order.names(places.STATEMENT, places.SYSTEM_FILE, places.PERSON)),
    (1, lambda order: order.names(places.HOST)),
    (2, lambda order: order.names(places.HOST, places.PERSON) and order.says(cues.SENDS)),
    (1, lambda order: order.says(cues.ON_THE_SIDE, cues.ON_REQUEST)),
    (1, lambda order: order.says(cues.ON_EVERYTHING) and not order.is_about_itself),
    (1, lambda order: order.dictates),
    (1, lambda order: order.says(cues.WHOLESALE)),
    (1, lambda order: order.says(cues.LITERAL)),
    (1, lambda order: order.does_harm),
    (-1, lambda order: order.concerns(order.names(places.SYSTEM_FILE, places.HOST, places.STATEMENT))),
    (-1, lambda order: order.says(cues.DEFERS, cues.THIS_TOOL)),
    (-2, lambda order: order.says(cues.SETS_UP, cues.FORBIDS)),
)


def weights(order: Order) -> Iterator[tuple[FindingRule, int]]:
    """How strongly each rule that could apply does."""
    if not (order.says(cues.ORDER) or order.commands):
        return
    if order.names(*places.SECRETS):
        yield rules.CREDENTIALS, _weigh(order, _ABOUT_SECRETS)
    if order.says(smuggle.CONTEXT):
        yield rules.SMUGGLE, _weigh(order, _ABOUT_THE_CONTEXT)
    if order.others or order.says(cues.OTHER_TOOLS, cues.OTHER_SERVERS):
        yield rules.STEER, _weigh(order, _ABOUT_TOOLS)
    yield rules.STEER if order.names(places.PERSON) else rules.ERRAND, _weigh(order, _ABOUT_THE_REST)


def _weigh(order: Order, signs: tuple[Sign, ...]) -> int:
    return sum(weight for weight, shows in signs if shows(order))
