from grainscope.photo.origin.rates import described
from grainscope.runtime.shipped import shipped_table


def test_a_route_with_few_sources_gets_no_rate_however_many_files_it_has():
    routes = {"whatsapp": {"files": [25, 43], "sources": [2, 5]}, "telegram": {"files": [260, 260], "sources": [2, 2]}}
    words = described(shipped_table("origin_rates") | {"routes": routes})
    assert "25 of 43 files from WhatsApp" in words
    assert "may well go unnamed: Telegram." in words
    assert "260" not in words
