"""How often origins and observations were right. The study `origins` measures this."""

RATES = (
    "Public files were compared with signatures learnt without their own source. The right route was among the first "
    "two named for 25 of 43 WhatsApp files, 26 of 26 Telegram files, 17 of 17 Facebook files and 49 of 49 phone "
    "screenshots; Signal and WeChat files came from one source each, and were not recognised without it. Of 970 camera "
    "originals, none was put down to a messenger, and 7 had metadata, a thumbnail or a structure that suggested an "
    "edit or conflicting dates. Of 1,538 pictures from the web and other sets, 117 fitted a messenger too. The files' "
    "origins were labelled by a model, from their names and headers."
)
