"""Gymnasium's ids for the built-in games."""

import gymnasium

from hexgym._analysis import games


def register_built_in_games() -> None:
    for game in games():
        _register(game)
        if game.startswith("arena-"):
            _register(f"{game}+test")


def _register(game: str) -> None:
    words = game.split(":")[0].replace("+", "-").split("-")
    gymnasium.register(
        f"hexgym/{''.join(word.capitalize() for word in words)}-v0",
        entry_point="hexgym:Env",
        vector_entry_point="hexgym:VectorEnv",
        kwargs={"game": game},
    )
