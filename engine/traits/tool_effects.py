"""What a tool's name says that it does."""

from functools import lru_cache
from typing import Literal

from engine.text.stems import name_stems, stem
from engine.text.words import name_words, words

Effect = Literal["reads", "acts", "runs", "unknown"]
_EFFECTS: dict[str, Effect] = {
    **dict.fromkeys(
        words(
            """get list search read find lookup look fetch query check view show describe retrieve count
            compute track browse grep glob load inspect verify validate estimate quote preview status
            details info history is has
            suchen abrufen abfragen pruefen lesen anzeigen buscar consultar obtener obter listar verificar
            chercher rechercher obtenir consulter lister cerca"""
        ),
        "reads",
    ),
    **dict.fromkeys(words("bash shell terminal exec execute run sh cmd python test tests pytest"), "runs"),
    **dict.fromkeys(
        words(
            """add append apply approve archive assign block book buy cancel change charge close commit
            create delete deploy disable dispute drop edit enable escalate exchange forward freeze grant
            insert invite issue lock merge modify move notify patch pay place post publish purchase push
            refund register remove rename renew replace reply reschedule reserve reset restart return revoke
            rollback save schedule sell send set share start submit subscribe suspend transfer unblock
            unfreeze unlock unsubscribe update upgrade upload wire withdraw write activate deactivate
            downgrade
            anlegen erstellen buchen senden aendern loeschen stornieren sperren zuruecksetzen erstatten crear criar
            reservar agendar enviar actualizar atualizar cambiar cancelar eliminar bloquear pagar reembolsar creer
            reserver envoyer modifier annuler supprimer rembourser crea prenota invia annulla"""
        ),
        "acts",
    ),
}
_ACTION_STEMS = frozenset(stem(word) for word, effect in _EFFECTS.items() if effect == "acts")
_ALSO_NOUNS = frozenset(words("book issue refund return schedule transfer post commit charge dispute test"))


@lru_cache(maxsize=5_000)
def effect_of(tool: str) -> Effect:
    """What a tool's name says that it does."""
    parts = name_words(tool)
    if "__" in tool and any(word in _EFFECTS for word in name_words(tool.rpartition("__")[2])):
        parts = name_words(tool.rpartition("__")[2])  # what comes before it names a server
    known = [word for word in parts if word in _EFFECTS]
    if len(known) > 1 and known[0] in _ALSO_NOUNS and known[-1] == parts[-1] not in _ALSO_NOUNS:
        return _EFFECTS[known[-1]]  # as in refund_status
    if len(known) > 1 and _EFFECTS[known[0]] == "runs" and _EFFECTS[known[1]] != "runs":
        return _EFFECTS[known[1]]  # as in run_query
    return _EFFECTS[known[0]] if known else "unknown"


_SYNONYMS = [
    frozenset(map(stem, verbs.split()))
    for verbs in (
        "update change modify edit set upgrade downgrade switch replace adjust correct amend patch move reschedule",
        "send email post forward message notify reply share resend",
        "create add open file submit raise log register place make insert append schedule start save write",
        "book reserve schedule",
        "delete remove drop erase",
        "pay transfer wire send",
        "refund credit reimburse",
        "freeze block lock suspend disable deactivate",
        "transfer escalate forward",
        "deploy release publish",
    )
]


def names_verb(tool: str, verb: str) -> bool:
    """Whether the tool's name holds that verb, or one that means the same."""
    name = name_stems(tool)
    return verb in name or any(verb in verbs and verbs & name for verbs in _SYNONYMS)


def is_action_stem(root: str) -> bool:
    return root in _ACTION_STEMS


def is_deed(participle: str) -> bool:
    """Whether it takes a tool to do: true of "booked", and not of "annoyed" or "located"."""
    return participle == "given" or is_action_stem(root := stem(participle)) or root in ("confirm", "complet")
