"""The motifs that shapes are made of. Each writes about `size` ops that follow a value, and gives their result.

A motif makes all its random choices before it looks at the size, so one seed gives the same shape at any size.
"""

import functools
import itertools
from collections.abc import Callable
from random import Random

from writer import Address, Values, Writer

KINDS = ["add", "add", "mul", "sub", "div"]
REGIONS = ["loop", "if", "scope", "cluster"]
# Which of `count` earlier items the item `i` goes with.
PAIRINGS: list[Callable[[int, int], int]] = [
    lambda i, count: i,
    lambda i, count: count - 1 - i,
    lambda i, count: i // 2,
    lambda i, count: (i * 7919) % count,
    lambda i, count: 0,
]


def fold(out: Writer, kinds: list[str], value: str, values: Values) -> str:
    for kind, each in zip(itertools.cycle(kinds), values):
        value = out.binary(kind, value, each)
    return value


def some_kinds(random: Random) -> list[str]:
    return random.choices(KINDS, k=random.randint(1, 3))


def phases(out: Writer, random: Random, size: int, start: str) -> str:
    """Each step is done for every item before the next step starts."""
    steps = random.choices(["map", "chain", "memory", "memory", "constant"], k=random.randint(1, 3))
    plan = [(step, some_kinds(random), random.choice(PAIRINGS), random.random() < 0.7) for step in steps]
    last_kinds, last_pairing = some_kinds(random), random.choice(PAIRINGS[:2])
    count = size // (1 + len(steps) + 2 * steps.count("memory"))
    values = [start] * count
    for step, kinds, pairing, is_shared in plan:
        paired = [values[pairing(i, count)] for i in range(count)]
        if step == "memory":
            places = [out.element(i) if is_shared else out.allocate() for i in range(count)]
            for place, value in zip(places, values, strict=True):
                out.store(place, value)
            values = [out.load(places[pairing(i, count)]) for i in range(count)]
        elif step == "chain":
            last = start
            values = [last := out.binary(kinds[i % len(kinds)], last, paired[i]) for i in range(count)]
        else:
            others = paired if step == "map" else [out.constant(i) for i in range(count)]
            values = [out.binary(kinds[i % len(kinds)], values[i], others[i]) for i in range(count)]
    return fold(out, last_kinds, start, [values[last_pairing(i, count)] for i in range(count)])


def layers(out: Writer, random: Random, size: int, start: str) -> str:
    """Equal layers, in lanes side by side. They may share a value, keep state, or have long skips."""
    lanes = random.choice([1, 1, 2, 5])
    sources = ["self", "input", "shared", "lane", "skip", "constant", "state", "check"]
    plan = [(random.choice(KINDS), random.choice(sources)) for _ in range(random.randint(2, 6))]
    pairing = random.choice(PAIRINGS)
    count = size // (lanes * (len(plan) + 1))
    shared, state = out.binary("add", start, start), out.allocate()
    history = [[start] * lanes]
    for layer in range(count):
        history.append([])
        for lane, value in enumerate(history[layer]):
            for kind, source in plan:
                other = {
                    "input": history[layer][lane],
                    "shared": shared,
                    "lane": history[layer][lane - 1],
                }.get(source, value)
                if source == "skip":
                    other = history[min(pairing(layer, count), layer)][lane]
                elif source == "constant":
                    other = out.constant(layer)
                elif source == "state":
                    other = out.load(state)
                    out.store(state, value)
                elif source == "check":
                    out.check()
                value = out.binary(kind, value, other)
            history[-1].append(value)
    return fold(out, ["add"], start, history[-1])


def fans(out: Writer, random: Random, size: int, start: str) -> str:
    """Many users of one value, which meet again in a chain, a tree, one call or one region, or never."""
    kinds, are_equal = some_kinds(random), random.random() < 0.3
    meeting = random.choice(["chain", "tree", "call", "never", "shift", *REGIONS])
    stride = random.choice([1, 2])
    count = size // 3
    values = [
        out.binary(kinds[i % len(kinds)], start, start if are_equal else out.constant(i))
        for i in range(count)
    ]
    if meeting == "tree":
        while len(values) > 1:
            sums = [out.binary("add", a, b) for a, b in zip(values[::2], values[1::2], strict=False)]
            values = sums + values[2 * len(sums) :]
    elif meeting == "call":
        name = out.fresh("f")
        parameters = out.open_function(name, count)
        out.close([fold(out, kinds, parameters[0], parameters[::stride])])
        values = [out.call(name, values)]
    elif meeting == "shift":
        carried = out.open_region("loop", values)
        values = out.close([*carried[1:], out.binary("add", carried[0], start)])[:1]
    elif meeting in REGIONS:
        values = out.close([out.binary("add", each, start) for each in out.open_region(meeting, values)])[
            ::stride
        ]
    return start if meeting == "never" else fold(out, kinds, start, values)


def twins(out: Writer, random: Random, size: int, start: str) -> str:
    """Functions that are equal, or differ in one thing. Each is called once."""
    difference = random.choice(["nothing", "constant", "width", "note", "callee"])
    kinds, is_chained = some_kinds(random), random.random() < 0.5
    results = [start]
    for i in range(1, size // (len(kinds) + 6)):
        name, width = out.fresh("f"), i if difference == "width" else 0
        value, _ = out.open_function(name, 2, width, i if difference == "note" else 0)
        if difference == "callee":
            (inner,) = out.open_function(name + "_inner", 1)
            out.close([out.binary("add", inner, out.constant(i))])
            value = out.call(name + "_inner", [value])
        out.close(
            [fold(out, kinds, value, [out.constant(i if difference == "constant" else 1)] * len(kinds))]
        )
        results.append(out.call(name, [results[-1] if is_chained else start, start], width))
    return fold(out, ["add"], start, results)


def calls(out: Writer, random: Random, size: int, start: str) -> str:
    """Each function calls the one before, once or twice, and hands on a parameter that is never used."""
    repeats, own_ops, is_star = random.choice([1, 1, 2]), random.choice([0, 1, 3]), random.random() < 0.3
    has_effects = random.random() < 0.5
    names = [out.fresh("f") for _ in range(size // (3 + repeats + own_ops))]
    for callee, name in zip(["", *names], names, strict=False):
        value, unused = out.open_function(name, 2)
        for _ in range(repeats if callee else 0):
            value = out.call(callee, [value, unused])
        if has_effects and not callee:
            out.check()
        out.close([fold(out, KINDS, value, [value] * own_ops)])
    # From every function of a chain that grows, inlining would make a quadratic program.
    called = names if is_star and own_ops == 0 else names[-1:]
    return fold(out, ["add"], start, [out.call(name, [start, start]) for name in called])


def work(out: Writer, step: str, kinds: list[str], outside: tuple[str, Address], value: str) -> str:
    """A few ops for the inside of a region."""
    shared, place = outside
    if step == "invariant":
        shared = fold(out, kinds, shared, [out.constant(3)])
    elif step == "load":
        shared = out.load(place)
    elif step == "store":
        out.store(place, value)
    elif step == "check":
        out.check()
    return fold(out, kinds, shared if step == "ignore" else value, [shared] * len(kinds))


STEPS = ["plain", "invariant", "load", "store", "check", "ignore"]


def switches(out: Writer, random: Random, size: int, start: str) -> str:
    """One switch. Its cases use one value from before it, or each one of its own. Each may be a loop."""
    kinds, step, has_own = some_kinds(random), random.choice(STEPS), random.random() < 0.6
    are_loops = random.random() < 0.4
    count, place = size // (len(kinds) + 4), out.element(0)
    used = (
        [out.binary("mul", start, out.constant(i)) for i in range(count)]
        if has_own
        else [out.constant(1)] * count
    )

    def case(outer: str, value: str) -> str:
        if not are_loops:
            return work(out, step, kinds, (outer, place), value)
        return out.close([work(out, step, kinds, (outer, place), *out.open_region("loop", [value]))])[0]

    return out.switch(start, [functools.partial(case, each) for each in used])


def nests(out: Writer, random: Random, size: int, start: str) -> str:
    """Regions in one deep nest, or in a row of shallow ones."""
    regions, steps = (
        random.choices(REGIONS, k=random.randint(1, 3)),
        random.choices(STEPS, k=random.randint(1, 3)),
    )
    kinds, is_deep, has_own = some_kinds(random), random.random() < 0.6, random.random() < 0.5
    # The hosts' own readers recurse, so a deep nest gets fewer levels with more in each.
    repeats = 6 if is_deep else 1
    count = size // (repeats * (len(kinds) + 1) + 3)
    depth = min(count if is_deep else len(regions), out.deepest)
    shared, place, value = out.constant(7), out.element(0), start
    # Passed through every level of a deep nest, these would make a quadratic program.
    own = [out.binary("mul", start, out.constant(i)) for i in range(count // depth)] if has_own else []
    for nest in range(count // depth):
        for level in range(depth):
            (value,) = out.open_region(regions[level % len(regions)], [value])
            for _ in range(repeats):
                value = work(
                    out, steps[level % len(steps)], kinds, (own[nest] if own else shared, place), value
                )
        for _ in range(depth):
            (value,) = out.close([value])
    return value


MOTIFS = [phases, layers, fans, twins, calls, switches, nests]


def motifs_of(seed: int) -> list[Callable[[Writer, Random, int, str], str]]:
    """The seeds take the motifs in turn. Every third round adds a second one, which goes on from its result."""
    rounds, index = divmod(seed, len(MOTIFS))
    return [MOTIFS[index], *Random(seed).choices(MOTIFS, k=int(rounds % 3 == 2))]


def write_shape(out: Writer, seed: int, size: int) -> bytes:
    motifs = motifs_of(seed)
    (value,) = out.open_function("main", 1)
    for index, motif in enumerate(motifs):
        value = motif(out, Random(f"{seed} {index}"), size // len(motifs), value)
    out.close([value])
    return out.contents()
