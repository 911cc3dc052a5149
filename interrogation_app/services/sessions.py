"""Starting, resuming and abandoning a session."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any, get_args

from django.contrib.auth.models import User
from django.db import transaction
from pydantic.alias_generators import to_camel

from core.accounts import Caller, get_record
from core.errors import InvalidRequest
from core.llm import LanguageModel, Prompt
from core.operations import config_file
from interrogation_app.choices import Aggressiveness
from interrogation_app.interview import Config
from interrogation_app.limits import CONFIG_RANGES
from interrogation_app.models import Epic, Session
from interrogation_app.questions.rounds import Overrides
from interrogation_app.services.banks import load_banks
from interrogation_app.services.interviews import load_interview, lock_session, require_live
from interrogation_app.services.results import Result, finish_step
from interrogation_app.services.turns import ModelChoice, Turn


def get_session(account: User, session_id: object) -> Session:
    return get_record(Session.objects.filter(account=account).select_related("epic"), session_id)


def lock_live_session(caller: Caller, session_id: object) -> Session:
    session = lock_session(get_session(caller.account, session_id))
    require_live(session)
    return session


def advance_session(
    *,
    caller: Caller,
    epic_id: object = None,
    session_id: object = None,
    force_new_round: bool = False,
    force_ready: bool = False,
    challenge_mode: bool | None = None,
    config: Mapping[str, Any] | None = None,
    use_memory: bool | None = None,
    share_memory: bool | None = None,
    model: ModelChoice = None,
) -> Result:
    """Start a session on the epic or, given `session_id`, resume that one."""
    session = _find_session(caller, epic_id, session_id)
    # A bank that cannot be read should refuse the request before anything is written.
    load_banks()
    with transaction.atomic():
        if session_id is not None:
            session = lock_session(session)
        else:
            # Held until the session is stored, so that the epic cannot be deleted under it.
            get_record(Epic.objects.select_for_update(no_key=True).only("pk"), session.epic_id)
        require_live(session)
        switches = {
            "challenge_mode": challenge_mode,
            "use_memory": use_memory,
            "share_memory": share_memory,
        }
        if _configure(session, config, **switches) or session_id is None:
            session.save()
    return finish_step(caller, session, model, Overrides(force_ready, force_new_round))


def build_session_prompts(
    *,
    caller: Caller,
    epic_id: object = None,
    session_id: object = None,
    force_new_round: bool = False,
    force_ready: bool = False,
    challenge_mode: bool | None = None,
    config: Mapping[str, Any] | None = None,
    use_memory: bool | None = None,
    model: LanguageModel | None = None,
) -> list[Prompt[Any]]:
    """What `advance_session` would ask of the model. It writes nothing."""
    session = _find_session(caller, epic_id, session_id)
    require_live(session)
    _configure(session, config, challenge_mode=challenge_mode, use_memory=use_memory)
    turn = Turn(session, load_interview(session), Overrides(force_ready, force_new_round))
    return turn.build_prompts(model)


def abandon_session(*, caller: Caller, session_id: object) -> Session:
    with transaction.atomic():
        session = lock_session(get_session(caller.account, session_id))
        session.status, session.ready_for_spec = "abandoned", False
        session.save()
        session.questions.update(is_open=False)
    return session


def _find_session(caller: Caller, epic_id: object, session_id: object) -> Session:
    epics = Epic.objects.filter(account=caller.account)
    if session_id is not None:
        session = get_session(caller.account, session_id)
        if epic_id is not None and get_record(epics, epic_id) != session.epic:
            raise InvalidRequest.from_field("sessionId", "This session belongs to another epic.")
        return session
    if epic_id is None:
        raise InvalidRequest.from_field("epicId", "This field is required to start a session.")
    file_config = config_file.load_config()
    defaults = Config(
        max_rounds=file_config.max_rounds,
        escape_threshold=file_config.escape_threshold,
        challenge_mode=file_config.challenge_mode,
    )
    return Session(account=caller.account, epic=get_record(epics, epic_id), **asdict(defaults))


def _configure(session: Session, config: Mapping[str, Any] | None, **switches: bool | None) -> bool:
    """Apply `config` and the `switches` that are not None. Return whether there were any."""
    chosen = dict(config or {})
    for name, value in chosen.items():
        field = f"config.{to_camel(name)}"
        if name in CONFIG_RANGES:
            minimum, maximum = CONFIG_RANGES[name]
            minimum = max(minimum, session.round) if name == "max_rounds" else minimum
            if not minimum <= value <= maximum:
                raise InvalidRequest.from_field(
                    field, f"Choose a number from {minimum} to {maximum}."
                )
        elif name != "aggressiveness" or value not in get_args(Aggressiveness):
            raise InvalidRequest.from_field(field, "There is no such setting or value.")
    chosen |= {name: is_on for name, is_on in switches.items() if is_on is not None}
    for name, value in chosen.items():
        setattr(session, name, value)
    return bool(chosen)
