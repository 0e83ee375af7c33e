"""Judging and the report in Debian's Firefox, which Playwright cannot drive."""

import base64
import shutil
import socket

import pypdfium2
import pytest

driver = pytest.importorskip("marionette_driver.marionette")
waiting = pytest.importorskip("marionette_driver.wait")


@pytest.fixture
def firefox(tmp_path):
    if (program := shutil.which("firefox-esr") or shutil.which("firefox")) is None:
        pytest.skip("install Firefox to test the pages in it")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    browser = driver.Marionette(
        bin=program, port=port, headless=True, gecko_log=str(tmp_path / "log")
    )
    browser.start_session()
    yield browser
    browser.quit(in_app=False)
    browser.cleanup()


@pytest.mark.slow
def test_judging_and_the_report(site, firefox):
    def wait_for(condition):
        script = f"const $ = (selector) => document.querySelector(selector); return {condition}"
        wait = waiting.Wait(
            firefox, timeout=60, ignored_exceptions=driver.errors.JavascriptException
        )
        return wait.until(lambda _: firefox.execute_script(script), message=condition)

    def press(key, said):
        wait_for("$('.grading') && !$('[aria-disabled=true]') && $('#matches').textContent")
        firefox.actions.sequence("key", "keyboard").key_down(key).key_up(key).perform()
        wait_for(f"$('#acknowledgement').textContent.includes('{said}')")

    firefox.navigate(f"{site.address}/topics")
    firefox.find_element("id", "new-topics").send_keys("quince jam")
    firefox.find_element("id", "save").click()
    wait_for("$('#acknowledgement').textContent.includes('Saved')")
    firefox.navigate(f"{site.address}/judge?only=saved-1")
    firefox.find_element("name", "assessor").send_keys("Ann")
    firefox.find_element("css selector", "button.primary").click()
    top = "$('mark.current')?.getBoundingClientRect().top"
    wait_for(f"scrollY > 1000 && {top} > $('.pinned').offsetHeight && {top} < innerHeight")

    press("s", "Saved: the skip")
    press("u", "Took back: the skip")
    press("2", "Saved: the grade Relevant")
    assert site.grades() == [("saved-1", "long", "Ann", 2)]

    firefox.navigate(f"{site.address}/report")
    wait_for("$('#query')?.textContent")
    assert "Provisional" in firefox.find_element("id", "verdict").text
    printed = pypdfium2.PdfDocument(
        base64.b64decode(firefox._send_message("WebDriver:Print", {}, key="value"))
    )
    text = " ".join(page.get_textpage().get_text_range() for page in printed)
    assert len(printed) > 1 and "k1" in text and "Agreement" not in text
    site.assessment.grade("Bob", ("q1", "p3"), 2)
    wait_for("!$('#newer').hidden")
