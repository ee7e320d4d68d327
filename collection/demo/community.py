"""Made-up accounts and their posts. The birds are real; each is filed under one of its usual habitats."""

import random
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

ACCOUNTS = 240


def listed(text: str) -> list[str]:
    return [" ".join(name.split()) for name in text.split(",")]


BIRDS = {
    "garden": listed(
        """robin, blackbird, house sparrow, blue tit, starling, wren, goldfinch, magpie, wood pigeon,
        chaffinch, dunnock, song thrush, greenfinch, collared dove, jackdaw, house martin, swift,
        bullfinch, pied wagtail"""
    ),
    "woodland": listed(
        """tawny owl, jay, nuthatch, green woodpecker, treecreeper, cuckoo, nightingale, sparrowhawk,
        goldcrest, woodcock, crossbill, goshawk, blackcap, chiffchaff, hawfinch, redstart, pied
        flycatcher, siskin"""
    ),
    "wetland": listed(
        """mallard, grey heron, mute swan, kingfisher, coot, moorhen, bittern, teal, little egret, snipe,
        great crested grebe, reed warbler, water rail, marsh harrier, wigeon, spoonbill, shoveler,
        crane"""
    ),
    "coast": listed(
        """herring gull, puffin, gannet, cormorant, oystercatcher, arctic tern, guillemot, razorbill,
        kittiwake, fulmar, eider, sanderling, turnstone, storm petrel, shag, great skua, manx shearwater,
        dunlin"""
    ),
    "upland": listed(
        """golden eagle, raven, red grouse, ptarmigan, merlin, curlew, peregrine, dipper, wheatear,
        dotterel, ring ouzel, hen harrier, golden plover, snow bunting, meadow pipit, twite, whinchat,
        skylark"""
    ),
}
SMALL = listed(
    """robin, house sparrow, blue tit, wren, goldfinch, chaffinch, dunnock, greenfinch, house martin, swift,
    bullfinch, pied wagtail, nuthatch, treecreeper, nightingale, goldcrest, crossbill, blackcap, chiffchaff,
    hawfinch, redstart, pied flycatcher, siskin, kingfisher, reed warbler, storm petrel, dunlin, dipper,
    wheatear, snow bunting, meadow pipit, twite, whinchat, skylark"""
)
LARGE = listed(
    """magpie, goshawk, mallard, grey heron, mute swan, bittern, little egret, great crested grebe,
    marsh harrier, wigeon, spoonbill, shoveler, crane, herring gull, gannet, cormorant, fulmar, eider, shag,
    great skua, golden eagle, raven, curlew, hen harrier"""
)
SIZES = {"small": 2, "medium": 2, "large": 1}
SIGHTINGS = [
    "Seen on my {habitat} walk {when}: {one} and {two}.",
    "First {one} of the year {when}! The {habitat} birds are back.",
    "Spent an hour with binoculars {when}: one {one}, and one {two} calling.",
    "Does anyone know why the {one} nests so early? Saw a pair {when}. #birds",
    "My {habitat} bird count {when}: {one}, {two}, and not much else.",
    "The {one} is the most underrated bird we have, whatever {two} fans say.",
]
HOBBIES = {
    "cooking": listed("risotto, sourdough bread, lentil soup, curry, lasagne, apple pie, paella, dumplings"),
    "music": listed("jazz, the piano, opera, the guitar, folk music, the violin, blues, the saxophone"),
    "cycling": listed("my bicycle, a hill climb, new brakes, the velodrome, a flat tyre, the tandem"),
    "astronomy": listed("Saturn, a comet, the eclipse, my telescope, a nebula, Jupiter, a meteor shower"),
}
CHATTER = [
    "Gave {one} another go {when}, and then {two}. I do love {habitat}.",
    "Could talk about {one} for hours. Ask me about {two} too.",
    "Too much time on {one} {when}. No regrets. #{habitat}",
]
TIMES = listed("this morning, at dusk, on Sunday, before work, in the rain, last weekend, after lunch")


def account(number: int) -> str:
    return f"made-up-{number:03}"


def size_of(bird: str) -> str:
    """Small is under about 20 cm long, and large over about 45 cm."""
    return "small" if bird in SMALL else "large" if bird in LARGE else "medium"


def values_of(bird: str) -> dict[str, str]:
    [habitat] = (habitat for habitat, birds in BIRDS.items() if bird in birds)
    return {"size": size_of(bird), "habitat": habitat}


def favourite_habitat(author: str) -> str:
    return random.Random(author).choice(list(BIRDS))


def posts() -> Iterator[dict[str, str]]:
    """One account in four watches birds, mostly in one habitat. All have another hobby."""
    rng, today = random.Random(0), datetime.now(UTC)
    for number in range(ACCOUNTS):
        author, hobby = account(number), rng.choice(list(HOBBIES))
        for count in range(rng.randint(6, 24)):
            if number % 4 == 0 and rng.random() < 0.75:
                habitat = favourite_habitat(author) if rng.random() < 0.8 else "garden"
                pattern, subjects = rng.choice(SIGHTINGS), BIRDS[habitat]
            else:
                habitat, pattern, subjects = hobby, rng.choice(CHATTER), HOBBIES[hobby]
            one, two = rng.sample(subjects, 2)
            yield {
                "author": author,
                "id": f"{number}-{count}",
                "text": pattern.format(one=one, two=two, habitat=habitat, when=rng.choice(TIMES)),
                "created_at": (today - timedelta(hours=rng.randrange(10_000))).isoformat(),
            }
