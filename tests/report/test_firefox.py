"""Copy, Save and the tooltips, in which browsers differ."""

import shutil

import pytest

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")


@pytest.mark.skipif(not FIREFOX, reason="There is no firefox on the PATH")
@pytest.mark.filterwarnings("ignore")  # the driver uses deprecated modules and leaves files open
def test_copy_save_and_tooltips(study, tmp_path):
    from marionette_driver import Wait, keys, marionette

    prefs = {"browser.download.folderList": 2, "browser.download.dir": str(tmp_path)}
    prefs |= {"browser.download.alwaysOpenPanel": False}
    browser = marionette.Marionette(
        bin=FIREFOX, headless=True, prefs=prefs, gecko_log=str(tmp_path / "log")
    )
    try:
        browser.start_session()
        browser.navigate(f"{study.as_uri()}#pattern=1")

        def find(selector):
            return browser.find_element("css selector", selector)

        find("#heatmap .cells-area").click()
        assert find("#tip").text.startswith("SYM10")
        for kind, start in {"svg": b"<svg", "png": b"\x89PNG"}.items():
            find(f"[data-name=heatmap] [data-save={kind}]").click()
            file = tmp_path / f"pattern_1.{kind}"
            Wait(browser, 30).until(lambda _, file=file: file.exists() and file.stat().st_size)
            assert file.read_bytes().startswith(start)
        find("[data-genes=symbols]").click()
        find("#search").send_keys(keys.Keys.CONTROL, "v")
        assert find("#search").get_property("value").startswith("SYM55 SYM10")
    finally:
        browser.cleanup()
