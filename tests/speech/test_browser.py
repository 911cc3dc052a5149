import re

import pytest

from tests.speech.conftest import INTERVIEW, decode_samples, encode_audio
from tests.speech.test_recordings import CAPTIONS
from tests.support.browser import (
    PHONE_VIEWPORT,
    find_accessibility_violations,
    has_horizontal_overflow,
    launch_chromium,
)
from tests.support.workflows import EPIC, fetch_all_pages, post

pytestmark = pytest.mark.browser


def dictate_answer(page, field):
    box = page.locator(".dictation").first
    box.get_by_role("button", name="Record", exact=True).click()
    box.get_by_text("Recording, for").wait_for()
    # The microphone plays its file in real time.
    page.wait_for_timeout(4500)
    box.get_by_role("button", name="Stop").click()
    box.get_by_text("read it through").wait_for(timeout=60_000)
    return field.input_value()


def test_dictation_and_playback_work_in_browser(instance, tiny_model, tmp_path):
    instance.env |= {"SOUNDINGS_SPEECH_MODEL": tiny_model, "SOUNDINGS_SPEECH_LANGUAGE": "en"}
    key = instance.create_key("family")
    api = instance.serve(workers=1).create_client(key)
    signal = post(api, "/api/signals", {"label": "home"})["id"]
    contributor, reader = (
        post(api, f"/api/signals/{signal}/links", {"role": role})["url"]
        for role in ("contributor", "reader")
    )
    source = post(api, "/api/sources", {"name": "ann.vtt", "content": CAPTIONS})["id"]
    attached = api.post(f"/api/sources/{source}/recording", files={"file": INTERVIEW.read_bytes()})
    assert attached.status_code == 202
    transcript = next(
        item for item in fetch_all_pages(api, "/api/fragments") if "piano" in item["content"]
    )
    api.patch(f"/api/fragments/{transcript['id']}", json={"links": [{"signal_id": signal}]})
    epic = post(api, "/api/epics", {"title": "Invoices", "content": EPIC})["id"]
    session = post(api, "/api/interrogate", {"epicId": epic})["session"]["id"]
    stakeholder = post(api, f"/api/sessions/{session}/links", {"role": "pm", "label": "Jo"})["url"]

    microphone = tmp_path / "microphone.wav"
    microphone.write_bytes(encode_audio(decode_samples(INTERVIEW.read_bytes())[48_000:130_000]))
    fake = ("--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream")
    with launch_chromium(*fake, f"--use-file-for-fake-audio-capture={microphone}") as browser:
        page = browser.new_page(viewport=PHONE_VIEWPORT)
        page.goto(contributor)
        words = page.get_by_label("What do you remember?")
        words.fill("Typed first.")
        # Under load, live capture drops audio, so no specific word is asserted.
        assert re.fullmatch(
            r"Typed first\. .*(mother|piano|kitchen|morning).*", dictate_answer(page, words)
        )
        assert (find_accessibility_violations(page), has_horizontal_overflow(page)) == ([], False)
        words.fill("She played the piano, badly.")
        page.get_by_role("button", name="Send").click()
        page.wait_for_url("**?sent")

        page.goto(stakeholder)
        picker = page.locator("input[type=file]").first
        picker.set_input_files({"name": "a.wav", "mimeType": "audio/wav", "buffer": b"noise"})
        page.get_by_text("The recording is damaged").wait_for()
        picker.set_input_files(microphone)
        page.get_by_text("read it through").wait_for(timeout=60_000)
        assert "piano" in page.get_by_label("Your answer").first.input_value()

        page.goto(f"{reader}/fragments/{transcript['id']}")
        played = "async (player) => { await player.play(); return player.duration }"
        assert page.locator("audio").evaluate(played) == pytest.approx(3.6, abs=0.1)

        plain = browser.new_page(java_script_enabled=False)
        plain.goto(contributor)
        assert plain.get_by_role("button").all_inner_texts() == ["Send this recollection"]
        plain.get_by_label("What do you remember?").fill("Typed alone.")
        plain.get_by_role("button").click()
        plain.wait_for_url("**?sent")
    pending = [item["content"] for item in fetch_all_pages(api, "/api/fragments")[:2]]
    assert pending == ["Typed alone.", "She played the piano, badly."]
