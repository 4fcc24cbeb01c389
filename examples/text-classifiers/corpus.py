"""Writes mensajes_sinteticos.csv: invented messages to a telephone company, each with its department.

They are put together from stock phrases, with typing errors. Some also touch on another department's subject.
"""

import csv
import random
from pathlib import Path

SIZE = 1500
SHARES = {"averia": 0.45, "factura": 0.4, "baja": 0.15}
PHRASES = {
    "averia": (
        ["no funciona", "se corta", "falla", "va lentísima", "se ha estropeado"],
        ["la conexión", "la fibra", "la línea", "la televisión", "la cobertura"],
    ),
    "factura": (
        ["no entiendo", "revisen", "me han duplicado", "devuélvanme", "quiero reclamar"],
        ["el recibo", "la cuota", "el último cargo", "la factura", "el importe"],
    ),
    "baja": (
        ["quiero cancelar", "deseo anular", "den de baja", "no renovaré", "voy a rescindir"],
        ["el contrato", "la línea", "la fibra", "la suscripción", "la televisión"],
    ),
}
OPENINGS = ["Hola,", "Buenos días,", "Buenas tardes,", "Por favor,", "Les escribo porque", "Otra vez:"]
CLOSINGS = ["Gracias.", "Es urgente.", "Espero respuesta.", "Un saludo.", "Ya llamé ayer.", ""]

chance = random.Random(0)


def mistype(word: str) -> str:
    """Return the word or, one time in three, the word with a letter replaced."""
    if len(word) < 4 or chance.random() > 1 / 3:
        return word
    place = chance.randrange(len(word))
    return word[:place] + chance.choice("abcdeilmnorstu") + word[place + 1 :]


def message(department: str) -> str:
    """Write a message for this department. One in five has a second subject, before or after its own."""
    subjects = [department, *chance.choices(list(PHRASES), k=int(chance.random() < 0.2))]
    chance.shuffle(subjects)
    request = " y ".join(" ".join(map(chance.choice, PHRASES[subject])) for subject in subjects)
    typed = " ".join(map(mistype, request.split()))
    return f"{chance.choice(OPENINGS)} {typed}. {chance.choice(CLOSINGS)}".strip()


# No text is kept twice, or a model could be tested on a message that it was trained on.
messages: dict[str, str] = {}
while len(messages) < SIZE:
    [department] = chance.choices(list(SHARES), list(SHARES.values()))
    messages[message(department)] = department

with Path("mensajes_sinteticos.csv").open("w", encoding="utf-8", newline="") as file:
    csv.writer(file).writerows([("texto", "departamento"), *messages.items()])
