from typing import NamedTuple


class Licence(NamedTuple):
    id: str
    """Its SPDX identifier."""
    title: str
    address: str
    summary: str


LICENCES = {
    licence.id: licence
    for licence in [
        Licence(
            "CC0-1.0",
            "Creative Commons Zero 1.0 Universal",
            "https://creativecommons.org/publicdomain/zero/1.0/",
            "Anybody may use it for anything.",
        ),
        Licence(
            "CC-BY-4.0",
            "Creative Commons Attribution 4.0 International",
            "https://creativecommons.org/licenses/by/4.0/",
            "Anybody may use it, if they give credit.",
        ),
        Licence(
            "CC-BY-SA-4.0",
            "Creative Commons Attribution-ShareAlike 4.0 International",
            "https://creativecommons.org/licenses/by-sa/4.0/",
            "Anybody may use it, if they give credit and share adaptations on the same terms.",
        ),
        Licence(
            "CC-BY-NC-4.0",
            "Creative Commons Attribution-NonCommercial 4.0 International",
            "https://creativecommons.org/licenses/by-nc/4.0/",
            "Anybody may use it, if they give credit and their use is not commercial.",
        ),
        Licence(
            "ODbL-1.0",
            "Open Data Commons Open Database License 1.0",
            "https://opendatacommons.org/licenses/odbl/1-0/",
            "Anybody may use it, if they give credit and keep adapted databases open.",
        ),
    ]
}
