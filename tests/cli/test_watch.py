import signal
import subprocess
import sys
import threading


def test_it_follows_the_text_the_data_and_the_templates_and_survives_a_mistake(write, folder, ctrl_c):
    head = "---\ndata: t.csv\n---\n"
    write("t.csv", "x\n1\n2\n")
    write("house/html/style.css", "/* first */")
    write("w.md", head + "Total {{ data.x.sum() }}")
    arguments = [sys.executable, "-m", "mvreport", "build", "w.md", "--watch", "--templates", "house"]
    with subprocess.Popen(
        arguments, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
    ) as watcher:
        guard = threading.Timer(120, watcher.kill)
        guard.start()

        def await_build(words):
            """An editor's save may be seen half done, and then again."""
            for line in watcher.stdout:
                page = folder / "built/w.html"
                if words in line or (line.startswith("Watching") and words in page.read_text("utf-8")):
                    return True
            return False

        try:
            assert await_build("Total 3")
            write("t.csv", "x\n10\n20\n")
            assert await_build("Total 30")
            write("w.md", head + "Sum {{ dta }}")
            assert await_build("w.md:4: ")
            write("w.md", head + "Sum {{ data.x.sum() }}")
            assert await_build("Sum 30")
            write("house/html/style.css", "/* the second */")
            assert await_build("the second")
            watcher.send_signal(signal.SIGINT)
            assert watcher.wait() == 130
        finally:
            guard.cancel()
            watcher.kill()
