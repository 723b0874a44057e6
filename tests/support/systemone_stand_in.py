"""A loopback System One API.

A script gets the request's body and returns one probability for all yes-or-no questions, a dict by question
name (a probability, an option of a choice, or None to leave it unanswered), or one of `stand_in`'s errors.
"""

import json

from tests.support.stand_in import HttpError, StandIn

MODEL = "jev-latest"
NO = 0.02
CHARS_PER_TOKEN = 4
CONTEXT_TOKENS = 32_000
MAX_OPTIONS = 255


class SystemOneStandIn(StandIn):
    variables = "TYPESAFE"

    def route(self, method, path, headers, body):
        if (method, path) == ("GET", "/v1/models"):
            return {"models": [{"name": MODEL, "description": "", "release_date": "2026-09-15"}]}
        if (method, path) != ("POST", "/v1/systemone"):
            raise HttpError(404, "Not found")
        tokens = len(json.dumps(body, ensure_ascii=False)) // CHARS_PER_TOKEN
        if problem := next(_problems(body, tokens), None):
            self.reject(422, problem)
        if body["model"] != MODEL:
            self.reject(404, f"model: {body['model']}")
        reply = self.scripted(body, lambda body: NO)
        answers = {name: _answer(name, question, reply) for name, question in body["questions"].items()}
        return {
            "model": MODEL,
            "usage": {"input_tokens": tokens, "output_tokens": len(answers)},
            "answers": {name: answer for name, answer in answers.items() if answer},
        }

    def error_body(self, error):
        return {"detail": error.message}


def _problems(body, tokens):
    if body.keys() != {"model", "state", "questions"} or not body["questions"]:
        yield "needs model, state and at least one question, and nothing else"
        return
    if tokens > CONTEXT_TOKENS:
        yield "state is too long"
    for name, question in body["questions"].items():
        if question.get("type") not in ("noul", "choice") or question.keys() - {
            "type",
            "instructions",
            "criteria",
        }:
            yield f"questions.{name}: unknown type or field"
        elif question["type"] == "choice" and not 2 <= len(question.get("criteria", {})) <= MAX_OPTIONS:
            yield f"questions.{name}: needs from 2 to {MAX_OPTIONS} options"
        elif not question.get("instructions") and not question.get("criteria"):
            yield f"questions.{name}: needs instructions or criteria"


def _answer(name, question, reply):
    if question["type"] == "noul":
        probability = reply.get(name, NO) if isinstance(reply, dict) else reply
        return None if probability is None else {"type": "noul", "noul": float(probability)}
    options = list(question["criteria"])
    chosen = reply.get(name, options[0]) if isinstance(reply, dict) else options[0]
    probabilities = {option: float(option == chosen) for option in options}
    return chosen and {"type": "choice", "choice": chosen, "confidence": 1.0, "probabilities": probabilities}
