"""Lists what masking would hide in files that should hold no secret: `python -m tests.secrets.precision FOLDER…`."""

import os
import sys
import time

from guard.secrets.masking import find_secrets

LARGEST = 64 << 20


def texts(roots):
    for root in roots:
        for folder, _, names in os.walk(root):
            for path in (os.path.join(folder, name) for name in names):
                if os.path.isfile(path) and not os.path.islink(path) and os.path.getsize(path) < LARGEST:
                    with open(path, "rb") as file:
                        data = file.read()
                    if b"\0" not in data[:8192]:
                        yield path, data


def main(roots):
    files = size = masks = seconds = 0
    for path, data in texts(roots):
        began = time.process_time()
        spans = find_secrets(data)
        seconds += time.process_time() - began
        files, size, masks = files + 1, size + len(data), masks + len(spans)
        for start, end, sighting in spans:
            before = data[max(0, start - 40) : start].rpartition(b"\n")[2]
            print(f"{sighting.kind}: {before.strip()!r} {data[start:end][:60]!r} {path}")
    print(f"{masks} masks in {files} text files of {size / 1e6:.0f} MB, at {seconds * 1e9 / size:.1f} ms a MB")


if __name__ == "__main__":
    main(sys.argv[1:])
