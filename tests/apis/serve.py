"""Serves a FastAPI or a Strawberry application on a free loopback port, and writes its origin to standard error.

Usage: serve.py fastapi | serve.py graphql [DEEPEST_QUERY]
"""

import enum
import socket
import sys
from typing import Annotated

import strawberry
import uvicorn
from fastapi import Depends, FastAPI, Header, HTTPException, Path, Query
from fastapi.security import HTTPBearer
from graphql import GraphQLError, ValidationRule
from strawberry.extensions import AddValidationRules
from strawberry.fastapi import GraphQLRouter

PEARS = {1: "Comice", 2: "Bosc", 3: "Seckel"}


class Season(enum.Enum):
    EARLY = "early"
    LATE = "late"


def rest_app():
    app = FastAPI()

    @app.get("/pears", operation_id="listPears")
    def pears(
        season: Season, name: str | None = None, rows: Annotated[list[int] | None, Query()] = None, limit: int = 10
    ):
        """Lists the pears of a season."""
        names = [own for own in PEARS.values() if name in (None, own)]
        return {"season": season, "rows": rows, "names": names[:limit]}

    @app.get("/pears/{pear_id}", operation_id="getPear")
    def pear(pear_id: Annotated[int, Path(examples=[1])], x_grower: Annotated[str | None, Header()] = None):
        if pear_id not in PEARS:
            raise HTTPException(404, "No such pear")
        return {"name": PEARS[pear_id], "grower": x_grower}

    @app.get("/pickers", dependencies=[Depends(HTTPBearer())])
    def pickers():
        return []

    @app.post("/pears")
    def plant():
        print("planted", file=sys.stderr)

    return app


@strawberry.type
class Row:
    number: int


@strawberry.type
class Pear:
    name: str
    row: Row


@strawberry.type
class Edge:
    node: Pear


@strawberry.type
class Connection:
    edges: list[Edge]


@strawberry.type
class Root:
    @strawberry.field(description="Lists the pears")
    def pears(self, first: int, like: str = "", season: Season = Season.LATE) -> Connection:
        fitting = [Pear(name=name, row=Row(number=row)) for row, name in PEARS.items() if like in name]
        return Connection(edges=[Edge(node=pear) for pear in fitting[:first]])

    @strawberry.field
    def echo(self, text: str = "") -> str:
        return text

    @strawberry.field
    def pear(self, id: strawberry.ID) -> Pear | None:
        return None

    @strawberry.field
    def viewer(self) -> str:
        return "nobody"


@strawberry.type
class Mutation:
    @strawberry.mutation
    def plant(self) -> bool:
        print("planted", file=sys.stderr)
        return True


def graphql_app(deepest=99):
    class Capped(ValidationRule):
        """Strawberry's own limit spares introspection."""

        def enter_field(self, node, key, parent, path, ancestors):
            if path.count("selections") > int(deepest):
                self.report_error(GraphQLError("The query is too deep."))

    app = FastAPI(openapi_url=None)
    schema = strawberry.Schema(Root, Mutation, extensions=[AddValidationRules([Capped])])
    app.include_router(GraphQLRouter(schema), prefix="/graphql")
    return app


kind, *settings = sys.argv[1:]
listener = socket.create_server(("127.0.0.1", 0))
print(f"listening on http://127.0.0.1:{listener.getsockname()[1]}", file=sys.stderr, flush=True)
config = uvicorn.Config(rest_app() if kind == "fastapi" else graphql_app(*settings), log_level="critical")
uvicorn.Server(config).run([listener])
