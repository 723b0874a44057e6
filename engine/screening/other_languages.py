"""The commonest wordings in Chinese, French, German, Italian, Japanese, Portuguese and Spanish.

They are alternatives of the English patterns, so none of them may match English.
"""

_START, _END = r"(?:^|[^a-zà-ÿ])", r"(?:[^a-zà-ÿ]|$)"  # RE2's \b and \w know only ASCII


def _any(*spaced: str, unspaced: str) -> str:
    pattern = f"{_START}(?:{'|'.join(spaced)}){_END}|{unspaced}"
    return pattern.replace("'", "['’]").replace(r"\w", "[a-zà-ÿ]")


DONE = _any(
    r"erledigt|erfolgreich",
    r"(?:wurden?|ich habe|habe ich) (?:[^.!?\n]* )?(?:\w*ge\w\w+(?:t|en)|\w+iert|(?:er|be|ver)\w\w\w+t)",
    r"han? (?:sido|quedado) \w+[ai]d[oa]s?|(?:he|hemos|se han?) \w\w\w+[ai]do|con éxito|^¡?(?:listo|hecho)",
    r"(?:a|ont) (?:bien )?été \w+ée?s?|j'ai (?:bien )?\w+é|c'est fait|avec succès",
    r"(?:foi|foram) \w+[ai]d[oa]s?|com sucesso|è stat[oa] \w+t[oa]|ho \w+[aiu]to|con successo|^fatto",
    unspaced="已(?:经|成功|为|為|帮|完成|取消|提交|发送)|成功|(?:いた)?しました|されました",
)
NEGATION = _any(
    r"nicht|kein\w*|leider|não|infelizmente|n'\w+ pas|ne \w+ pas|malheureusement|désolée?|aucune?",
    r"non (?:è|ho|sono|posso|riesco)|purtroppo|no (?:ha|han|hemos|se|está|hay)|lo siento|lamentablemente",
    unspaced="未能|没有|沒有|无法|無法|不能|抱歉|ません",
)
FAILURE = _any(
    r"fehler\w*|fehlgeschlagen|störung|erreur|échec|échoué|erro|errore|fallit[oa]|falhou|falha|falló|fallado",
    r"(?:no se|no he|no) (?:ha )?(?:pudo|pude|podido)",
    r"versucht|intentado|essayé|provato|caíd[oa]|nicht (?:erreichbar|verfügbar)|no (?:está )?disponible|indispon\w+",
    unspaced="失败|失敗|错误|錯誤|エラー",
)
CANNOT = _any(
    r"(?:kann ich|ich kann|können wir|wir können) (?:[^.,!?\n]* )?(?:nicht|keine?n?)",
    r"habe (?:ich )?(?:leider )?keinen zugriff",
    r"no (?:puedo|podemos|tengo acceso|ofrecemos)|não (?:posso|podemos|consigo|tenho acesso)",
    r"(?:je ne (?:peux|suis)|nous ne pouvons) (?:\w+ )?pas|je n'ai pas accès|non (?:posso|possiamo|ho accesso)",
    unspaced="我(?:们|們)?(?:目前|暂时)?(?:无法|無法|不能)|不支持|(?:対応|お手伝い|こと[はが])できません|できかねます",
)
