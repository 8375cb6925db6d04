"""Checking the password, and remembering the browsers that gave it. All of it is in memory."""

import hashlib
import hmac
import math
import secrets
import threading
import time
from collections.abc import Callable

from ceils_core import InputError
from ceils_core.present import wording

MOST_WRONG, WRONG_WINDOW = 10, 300
SESSION_SECONDS = 12 * 3600


class SessionStore:
    """One serves the whole server, so a new tab earns no new attempts."""

    def __init__(self, clock: Callable[[], float] = time.time) -> None:
        self._clock, self._lock = clock, threading.Lock()
        self._wrong: list[float] = []
        self._expiry: dict[bytes, float] = {}

    def sign_in(self, given: str, password: str) -> str:
        """The token of a new session, if the password is right."""
        with self._lock:
            now = self._clock()
            self._wrong = [then for then in self._wrong if now - then < WRONG_WINDOW]
            if len(self._wrong) >= MOST_WRONG:
                wait = wording.duration(math.ceil(self._wrong[0] + WRONG_WINDOW - now))
                raise InputError(f"Too many wrong passwords were tried. Try again in {wait}.")
            if not hmac.compare_digest(_digest(given), _digest(password)):
                self._wrong.append(now)
                raise InputError("That is not the password.")
            token = secrets.token_urlsafe(32)
            self._expiry = {key: end for key, end in self._expiry.items() if end > now}
            self._expiry[_digest(token)] = now + SESSION_SECONDS
            return token

    def is_valid(self, token: str) -> bool:
        return self._expiry.get(_digest(token), -math.inf) > self._clock()

    def sign_out(self, token: str) -> None:
        with self._lock:
            self._expiry.pop(_digest(token), None)


def _digest(text: str) -> bytes:
    """Of one length, so that the time a comparison takes tells nothing of the text's."""
    return hashlib.sha256(text.encode(errors="surrogatepass")).digest()


store = SessionStore()
