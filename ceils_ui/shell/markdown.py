"""Keeping users' text from being read as Streamlit's Markdown."""

import re

JOINER = "\u2060"
# Streamlit turns these into emoji, icons, links and arrows even when they are escaped.
LIVE_TEXT = re.compile(r":(?=\S)|@|www(?=\.)|[-<>~](?=[-=>])", re.IGNORECASE)


def escape_markdown(text: object) -> str:
    calm = LIVE_TEXT.sub(rf"\g<0>{JOINER}", " ".join(str(text).splitlines()))
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", calm)
