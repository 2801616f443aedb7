"""A case is made, verified, replayed and handed over, and its report is signed."""

import secrets
import shutil
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from grainscope.analysis import stages
from grainscope.case import Case, Details, RunQueue, add_files
from grainscope.case.examinations.registry import follow_up
from grainscope.case.examinations.views import Bookmark, save_bookmark
from grainscope.case.handover.bag import pack
from grainscope.case.handover.checking import check_path
from grainscope.case.reporting import ReportChoices
from grainscope.evaluation.generated import generate
from grainscope.model.outcome import Outcome
from grainscope.photo import read_photo
from grainscope.report import SigningKey, export_report, load_key
from grainscope.selftest.record import Check

TOPICS = {"camera", "generation", "history", "intake", "shadows", "tests", "versions", "video", "views"}


def checks(case: Path) -> list[Check]:
    """The first makes a case in that folder, for the others. Their files go beside it."""
    steps = {"case": _make, "altered case": _alter, "hand-over": _hand_over}
    steps |= {"report's topics": _find_topics, "signed report": _sign, "figures": _draw}
    return [Check(name, partial(step, case)) for name, step in steps.items()]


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
        follow_up(case)
        save_bookmark(case, Bookmark(case.exhibits.all()[0].id, "dct", text="Printed in the report: Ω, 写真."))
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
    alike = [not each.differences for each in check.replayed or ()]
    passed = check.holds and all(alike) and len(alike) >= 3  # Two photos and a view, at least.
    return passed, f"packed and unpacked; {sum(alike)} of {len(alike)} results replay alike"


def _find_topics(folder: Path) -> tuple[bool, str]:
    """They are found by their modules' names, so a report would go without a missing one and not say so."""
    from grainscope.report.case_facts import CaseFacts

    with Case.open(folder, read_only=True) as case:
        found = {type(each).__module__.split(".")[3] for each in CaseFacts(case, ReportChoices()).topics}
    missing = sorted(TOPICS - found)
    return not missing, f"{len(found)} found; missing: {', '.join(missing) or 'none'}"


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
