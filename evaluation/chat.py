"""Asks a language model, at the OpenAI-compatible endpoint that a user has named."""

import os
import re
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

from pydantic import Field, field_validator
lazy import openai

from engine.methods.method import Method
from engine.methods.secrets import without_secrets
from engine.support.errors import InputError
from engine.support.extras import require_extra

_LONGEST_QUOTE = 300
_ABOUT_THE_REQUEST = (400, 413, 422)


class RefusalError(InputError):
    """The endpoint objects to this request, as to a text that is too long. Others may pass."""


class Chat(Method):
    """A model behind an OpenAI-compatible endpoint."""

    # The address has no default, so that no text leaves the machine unasked.
    model: str = Field(min_length=1, description="the model's name at the endpoint")
    url: str = Field(description="the endpoint, such as http://127.0.0.1:8080/v1")
    key_variable: str | None = Field(
        default=None, description="the environment variable that holds the key, if one is needed"
    )
    timeout: float = Field(default=120, gt=0, description="seconds to wait for a reply")
    retries: int = Field(
        default=5, ge=0, description="further tries after a rate limit, server error or time-out"
    )

    @field_validator("url")
    @classmethod
    def _is_a_plain_address(cls, url: str) -> str:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise InputError("expected an address such as http://127.0.0.1:8080/v1.")
        if "@" in parts.netloc or parts.query:
            raise InputError("leave the login and the query out. A key goes in `key_variable`.")
        return url

    @field_validator("key_variable")
    @classmethod
    def _is_a_name(cls, name: str | None) -> str | None:
        # A key that was pasted here by mistake must not be quoted in a message.
        if name is not None and not re.fullmatch("[A-Z_][A-Z0-9_]*", name):
            raise InputError("expected a variable's name in capitals, such as MY_KEY, not a key.")
        return name

    def check_installed(self) -> None:
        require_extra("llm", "openai", "Asking a model")
        self._key()

    def ask(self, instructions: str, text: str, most_tokens: int) -> str:
        """The model's reply, which may be empty. Several threads may ask at once."""
        self.check_installed()
        try:
            completion = self._client.chat.completions.create(
                model=self.model,
                messages=[
                    {"role": "system", "content": instructions},
                    {"role": "user", "content": text},
                ],
                max_tokens=most_tokens,
                temperature=0,
            )
        except (openai.OpenAIError, ValueError) as error:
            said = self._without_key(str(error))[:_LONGEST_QUOTE]
            is_refusal = getattr(error, "status_code", None) in _ABOUT_THE_REQUEST
            kind = RefusalError if is_refusal else InputError
            raise kind(f"{self.model} at {self.url} did not answer: {said}") from None
        if not getattr(completion, "choices", None):
            raise InputError(f"{self.url} did not answer as a chat endpoint does. Is /v1 missing?")
        message = completion.choices[0].message
        return self._without_key(getattr(message, "content", None) or "")

    def _key(self) -> str:
        if self.key_variable is None:
            return ""
        key = os.environ.get(self.key_variable, "").strip()
        if not key:
            raise InputError(f"Set the environment variable {self.key_variable} to the key.")
        if not re.fullmatch("[!-~]+", key):
            raise InputError(f"{self.key_variable} holds a space or a letter that no key has.")
        return key

    def _without_key(self, text: str) -> str:
        """A server may quote the key that it refuses."""
        if key := self._key():
            text = text.replace(key, f"${self.key_variable}")
        return without_secrets(text)

    @cached_property
    def _client(self) -> Any:
        # Left to itself, the client would send the user's OpenAI key and account to any address.
        key = self._key() or "none"
        custom = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
        headers: dict[str, Any] = {line.partition(":")[0].strip(): openai.Omit() for line in custom}
        headers |= {
            "Authorization": f"Bearer {key}",
            "OpenAI-Organization": openai.Omit(),
            "OpenAI-Project": openai.Omit(),
        }
        return openai.OpenAI(
            base_url=self.url,
            api_key=key,
            default_headers=headers,
            timeout=self.timeout,
            max_retries=self.retries,
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        )
