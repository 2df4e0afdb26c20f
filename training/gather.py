"""Download the sites of sources.tsv, as the folders that train.py reads. See docs/training.md."""

import argparse
import sys
from pathlib import Path
from urllib.parse import quote

import httpx

from wrapper.files import replacing

SOURCES = Path(__file__).with_name("sources.tsv")
GITHUB = "https://raw.githubusercontent.com"
TIMEOUT_SECONDS = 60


def gather(client: httpx.Client, line: str, folder: Path) -> bool:
    """Save one site's pages, and return whether it is there. Its labels need all of them."""
    site, repository, commit, _licence, *paths = line.split("\t")
    pages = {folder / site / "pages" / f"{number}.html": path for number, path in enumerate(paths, 1)}
    if all(map(Path.exists, pages)):
        return True
    try:
        replies = [client.get(quote(f"/{repository}/{commit}/{path}")).raise_for_status() for path in paths]
    except httpx.HTTPError as error:
        print(f"{site} is left out: {str(error).splitlines()[0]}", file=sys.stderr)
        return False
    for page, reply in zip(pages, replies):
        with replacing(page) as draft:
            draft.write_bytes(reply.content)
    return True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the sites; those that it has are not fetched again")
    parser.add_argument("--host", default=GITHUB, help="a mirror that serves /OWNER/REPOSITORY/COMMIT/PATH")
    args = parser.parse_args()
    lines = SOURCES.read_text("utf-8").splitlines()
    with httpx.Client(base_url=args.host, timeout=TIMEOUT_SECONDS, follow_redirects=True) as client:
        gathered = [line for line in lines if gather(client, line, args.folder)]
    if not gathered:
        sys.exit(f"No site could be downloaded. Check that {args.host} can be reached.")
    print(f"{args.folder} has {len(gathered)} of {len(lines)} sites.")
    if len(gathered) < len(lines):
        print("Fewer sites make a worse model. Run this again to try the others once more.")


if __name__ == "__main__":
    main()
