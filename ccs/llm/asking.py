"""Asking until a reply can be used, a bounded number of times."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from ccs.llm.backends import COMPLETE, REFUSED, Message, Reply, Request
from ccs.llm.client import Task

Value = TypeVar("Value")

DEFAULT_RETRIES = 2
_THOUGHT = "think|thinking|thought|reasoning|analysis"


class Unusable(Exception):
    """Why a reply cannot be used, worded so that it can be said to the model."""


@dataclass(frozen=True)
class Answer(Generic[Value]):
    """`value` is None if no reply could be used; `problem` is then what was wrong with the last."""

    value: Value | None
    replies: tuple[Reply, ...]
    problem: str | None = None


def without_reasoning(text: str, quoted: str = "") -> str:
    """The text after any reasoning block. A tag that `quoted`, the user's own text, holds is not the model's."""
    text = text.strip()
    for closing in reversed(list(re.finditer(rf"</(?:{_THOUGHT})>|\[/THINK\]", text, re.I))):
        # Some chat templates put the opening tag in the prompt, so the closing one decides.
        if closing[0] not in quoted:
            before, after = text[: closing.start()], text[closing.end() :].strip()
            opening = re.search(rf"<(?:{_THOUGHT})>", before, re.I)
            return after or (before[: opening.start()].strip() if opening else "")
    if (opening := re.match(rf"<({_THOUGHT})>", text, re.I)) and not quoted.lstrip().startswith(opening[0]):
        return text.partition(f"</{opening[1]}>")[2].strip()
    return text


def again(request: Request, attempt: int, problem: str, cut_off: bool) -> Request:
    """The same request with a note on what went wrong, since a greedy model would only repeat itself."""
    *earlier, last = request.messages
    note = f"Attempt {attempt + 1}. The last reply could not be used: {problem}. Follow the instructions exactly."
    noted: Message = {"role": last["role"], "content": f"{note}\n\n{last['content']}"}
    return replace(request, messages=[*earlier, noted], attempt=attempt, max_tokens=request.max_tokens * (1 + cut_off))


def ask(request: Request, parse: Callable[[str], Value], retries: int = DEFAULT_RETRIES) -> Task[Answer[Value]]:
    """Use as `answer = yield from ask(...)`. `parse` raises `Unusable`, and never sees a cut-off reply."""
    replies: list[Reply] = []
    current, problem = request, ""
    for attempt in range(1, retries + 2):
        reply = yield current
        replies.append(reply)
        if reply.finish == REFUSED:
            return Answer(None, tuple(replies), reply.text)
        try:
            if reply.finish != COMPLETE:
                raise Unusable("it was cut off")
            return Answer(parse(reply.text), tuple(replies))
        except Unusable as error:
            problem = str(error)
        current = again(request, attempt, problem, any(earlier.finish != COMPLETE for earlier in replies))
    return Answer(None, tuple(replies), problem)
