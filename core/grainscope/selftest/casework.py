"""A case is made, verified, replayed and handed over, and its report is signed."""

import secrets
import shutil
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

import numpy as np

from grainscope.analysis import stages
from grainscope.case import Case, Details, RunQueue, add_files
from grainscope.case.handover.bag import pack
from grainscope.case.handover.checking import check_path
from grainscope.evaluation.generated import generate
from grainscope.model.outcome import Outcome
from grainscope.photo import Photo, read_photo
from grainscope.report import SigningKey, export_report, load_key
from grainscope.selftest.record import Check
from grainscope.shadows import sun
from grainscope.views import VIEWS


def checks(case: Path) -> list[Check]:
    """The first makes a case in that folder, for the others. Their files go beside it."""
    steps = {"case": _make, "altered case": _alter, "hand-over": _hand_over, "signed report": _sign, "figures": _draw}
    return [*(Check(name, partial(step, case)) for name, step in steps.items()), Check("views", _view)]


def write_key(path: Path, password: str, name: str, days: int = 1) -> Path:
    """Write a self-signed PKCS#12 file that expires in `days`. Nobody has reason to trust it."""
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import rsa
    from cryptography.hazmat.primitives.serialization import pkcs12

    key = rsa.generate_private_key(65537, 2048)
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
    now = datetime.now(UTC)
    validity = now - timedelta(days=60), now + timedelta(days=days)
    certificate = x509.CertificateBuilder(subject, subject, key.public_key(), 1, *validity).sign(key, hashes.SHA256())
    locked = serialization.BestAvailableEncryption(password.encode())
    path.write_bytes(pkcs12.serialize_key_and_certificates(b"key", key, certificate, None, locked))
    return path


def _make(folder: Path) -> tuple[bool, str]:
    photos = [generate(edit=edit).save(folder.with_name(f"{edit or 'untouched'}.png")) for edit in ("clone", None)]
    with Case.create(folder, Details("SELFTEST", "Self-test with generated photos", examiner="Self-test")) as case:
        add_files(case, photos)
        queue = RunQueue(case)
        queue.add_pending()
        queue.work()
    with Case.open(folder, read_only=True) as case:
        edited, untouched = (row.outcome for row in case.triage())
    passed = (edited, untouched) == (Outcome.INCONSISTENT, Outcome.NOTHING_FOUND)
    return passed, f"reopened; edited photo: {edited.words}; untouched: {untouched.words}"


def _alter(folder: Path) -> tuple[bool, str]:
    copy = shutil.copytree(folder, folder.with_name("altered"), copy_function=shutil.copyfile)
    with Case.open(copy, read_only=True) as case:
        original = case.exhibits.path(case.exhibits.all()[0].id)
    data = bytearray(original.read_bytes())
    data[len(data) // 2] ^= 1
    original.write_bytes(data)
    noticed = check_path(folder).holds and not check_path(copy).holds
    return noticed, f"one changed bit of an original is {'noticed' if noticed else 'not told from none'}"


def _hand_over(folder: Path) -> tuple[bool, str]:
    bag = folder.with_name("bag.zip")
    with Case.open(folder) as case:
        pack(case, bag)
    check = check_path(bag, with_replay=True)
    same = sum(not each.differences for each in check.replayed or ())
    return check.holds and same == 2, f"packed and unpacked; {same} of 2 results replay alike"


def _sign(folder: Path) -> tuple[bool, str]:
    password, report = secrets.token_hex(), folder.with_name("report.pdf")
    key = load_key(write_key(folder.with_name("key.p12"), password, "Self-test"), password)
    with Case.open(folder) as case:
        export_report(case, report, final=True, key=key)
    return _validates(report, key)


def _validates(report: Path, key: SigningKey) -> tuple[bool, str]:
    from pyhanko.pdf_utils.reader import PdfFileReader
    from pyhanko.sign.validation import SignatureCoverageLevel, validate_pdf_signature
    from pyhanko.sign.validation.settings import KeyUsageConstraints
    from pyhanko_certvalidator import ValidationContext

    with report.open("rb") as file:
        document = PdfFileReader(file)
        trust = ValidationContext(trust_roots=[key.signer.signing_cert], allow_fetching=False)
        status = validate_pdf_signature(
            document.embedded_signatures[0], trust, key_usage_settings=KeyUsageConstraints()
        )
        pages = document.root["/Pages"]["/Count"]
    valid = status.intact and status.valid and status.coverage is SignatureCoverageLevel.ENTIRE_FILE
    return valid, f"{pages} pages; the signature is {'valid and covers them all' if valid else 'not valid'}"


def _draw(folder: Path) -> tuple[bool, str]:
    from grainscope.render.layer_files import write_layers

    with Case.open(folder, read_only=True) as case:
        exhibit = case.exhibits.all()[0].id
        photo, analysis = case.exhibits.photo(exhibit), case.runs.analysis(case.runs.of(exhibit)[0])
    write_layers(photo, analysis, stages(photo, analysis), folder.parent)
    drawn = read_photo(folder.with_name("overview.png")).pixels.std() > 0
    return bool(drawn), f"{len(list(folder.parent.glob('layer-*.png')))} layers and their overview written"


def _view() -> tuple[bool, str]:
    stripes = 128 + 9 * np.cos(np.arange(64) * np.pi / 4) + np.random.default_rng(0).normal(0, 3, (64, 64))
    photo = Photo(stripes.astype(np.uint8)[..., None], data=b"A made-up file")
    sheets = {key: view.of(photo) for key, view in VIEWS.items()}
    striped = sheets["spectrum"].words.endswith("every 8.0 pixels across.")
    height, _ = sun.position(sun.Sighting("2021-06-21 12:02Z", 51.48, 0.0))
    passed = striped and all(sheet.panels for sheet in sheets.values()) and round(height) == 62
    seen = f"{len(sheets)} made, and the spectrum {'shows' if striped else 'misses'} stripes 8 pixels apart"
    return passed, f"{seen}; the midsummer sun at Greenwich is {height:.0f} degrees high (expected 62)"
