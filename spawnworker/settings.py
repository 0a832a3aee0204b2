"""What an operator can set, read from the environment."""

from typing import Annotated, Any, Literal, NamedTuple
from urllib.parse import unquote, urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, IPvAnyNetwork, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from spawnworker.errors import Invalid

PREFIX = "SPAWNWORKER_"
HOUR = 3_600_000
OLDEST_POSTGRES = 14


def _checked_url(url: str, *schemes: str) -> str:
    url = url.strip()
    if not url.startswith(tuple(f"{scheme}://" for scheme in schemes)):
        raise ValueError("must start with " + " or ".join(f"{scheme}://" for scheme in schemes))
    return url


def _database_url(url: str) -> str:
    url = url.replace("postgresql+psycopg://", "postgresql://", 1)
    return _checked_url(url, "postgresql", "postgres")


class SentinelUrl(NamedTuple):
    sentinels: list[tuple[str, int]]
    service: str
    # As if the first sentinel were the server. It holds all that is not about finding the primary.
    plain_url: str


def split_sentinel_url(url: str) -> SentinelUrl | None:
    """None for the URL of one server. Raises ValueError."""
    scheme, _, rest = url.partition("+sentinel://")
    if scheme not in ("redis", "rediss"):
        return None
    place, _, query = rest.partition("?")
    authority, _, path = place.partition("/")
    credentials, at, hosts = authority.rpartition("@")
    service, _, number = path.partition("/")
    each = [urlsplit(f"//{host}") for host in hosts.split(",")]
    if not service or not all(one.hostname and one.port != 0 for one in each):
        raise ValueError
    return SentinelUrl(
        [(str(one.hostname), one.port or 26379) for one in each],
        unquote(service),
        f"{scheme}://{credentials}{at}{each[0].netloc}/{number}?{query}",
    )


def _redis_url(url: str) -> str:
    url = url.strip()
    _checked_url(url.replace("+sentinel://", "://", 1), "redis", "rediss")
    try:
        watched = split_sentinel_url(url)
        parts = urlsplit(watched.plain_url if watched else url)
        well_formed = parts.hostname and parts.port != 0 and int(parts.path[1:] or 0) >= 0
    except ValueError:  # its text may quote the password
        well_formed = False
    if not well_formed:
        form = "redis://:PASSWORD@HOST:PORT/NUMBER"
        if "+sentinel://" in url:
            form = "redis+sentinel://:PASSWORD@HOST:PORT,HOST:PORT/SERVICE/NUMBER"
        raise ValueError(f"must be {form}, the password percent-encoded")
    return url


def _listed(given: object) -> object:
    if isinstance(given, str):
        return [each.strip() for each in given.split(",") if each.strip()]
    return given


Hours = Annotated[float, Field(gt=0, le=24 * 3650)]
Seconds = Annotated[float, Field(ge=0.01, le=3600)]
LogLevel = Annotated[Literal["debug", "info", "warning", "error"], BeforeValidator(str.lower)]


class Settings(BaseSettings):
    """The field `pool_size` is read from SPAWNWORKER_POOL_SIZE, and so on."""

    model_config = SettingsConfigDict(
        env_prefix=PREFIX,
        env_ignore_empty=True,
        frozen=True,
        hide_input_in_errors=True,
        validate_by_name=True,
    )

    # These two keep the names that hosting platforms give them.
    database_url: Annotated[str, AfterValidator(_database_url)] = Field(
        validation_alias="DATABASE_URL", repr=False
    )
    redis_url: Annotated[str, AfterValidator(_redis_url)] = Field(
        validation_alias="REDIS_URL", repr=False
    )

    secret_key: str | None = Field(None, min_length=32, repr=False)
    public_url: str | None = Field(None, pattern=r"^https?://[^/\s]+/?$")
    trusted_proxies: int = Field(0, ge=0)
    most_waiters: int = Field(5000, ge=1)
    tile_url: str | None = Field(None, pattern=r"^https?://[\w.{}:-]+/\S+$", repr=False)
    tile_attribution: str = ""
    webhook_networks: Annotated[tuple[IPvAnyNetwork, ...], NoDecode, BeforeValidator(_listed)] = ()

    feed_hours: Hours = 24
    history_hours: Hours = 24
    start_stop_audit_hours: Hours = 30 * 24

    pool_size: int = Field(10, ge=1)
    pool_timeout_seconds: Seconds = 5
    lock_timeout_seconds: Seconds = 5
    stalled_seconds: Seconds = 7

    log_level: LogLevel = "info"

    @property
    def feed_retention(self) -> int:
        return round(self.feed_hours * HOUR)

    @property
    def history_retention(self) -> int:
        return round(self.history_hours * HOUR)

    @property
    def start_stop_audit_retention(self) -> int:
        return round(self.start_stop_audit_hours * HOUR)


def variable_of(field: str) -> str:
    name = field.upper()
    return name if name in ("DATABASE_URL", "REDIS_URL") else PREFIX + name


def load_settings(**given: Any) -> Settings:
    """The settings in the environment; `given` ones win. Raises Invalid, quoting no value."""
    try:
        return Settings(**given)
    except ValidationError as error:
        faults = []
        for fault in error.errors():
            name = variable_of(str(fault["loc"][0]))
            if fault["type"] == "missing":
                faults.append(f"{name} is not set")
            else:
                faults.append(f"{name}: {fault['msg'].removeprefix('Value error, ')}")
        raise Invalid("; ".join(faults) + ".") from None
