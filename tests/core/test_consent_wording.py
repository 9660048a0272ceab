import pytest

from fanlight.core.consent_wording import folded, is_plain_yes, is_refusal

YES = (
    "yes| YES. |Y|TRUE|1|1.0|ja|Oui|да|✓|✔️|✅|2026-09-14|14/09/2026|9/14/26|14.09.2026|14 Sept 2026|14-Sep-26"
    "|September 14th, 2026|2026-09-14 10:30:00|2026-09-14T10:30:00Z|Mon 14 Sep 2026|20260914|Yes (14/09/2026)"
)
NO = (
    "no|N|No.|(no)|FALSE|0|0.0|none|nej|нет|Nein danke|não|否|❌|Parent said no|Mum says NO!|Form returned - NO|Decline"
    "|DO NOT ENROL|Don’t include|withdrawn 2026-10|Yes, withdrawn 3 Oct 2026|opted out|OPT_OUT|Consent not given"
    "|doesn't agree|No consent|no thanks|No 14/09/2026|No, was yes|was yes, now no|consent: no|Father objects|refusé"
    "|no longer consents|Not permitted|No - by phone|said no on 3 May|Did not opt in|non-consent"
    '|Dad said no last week|won\'t sign|Absolutely not|consent ended|nicht einverstanden|They said "no"'
)
NEITHER = (
    "|?|x|F|NaN|N/A|2|-1|46279|pending|not yet|Missing|Form sent|Form not returned|Form No. 7|No. 12|form no 2026-10"
    "|Form No. A7|no objection|form signed September 2026|did not opt out|has not withdrawn|valid until withdrawn"
    "|signed; may be withdrawn at any time|right to withdraw explained|Yes (marketing: no)|Yes/No|yes?"
    "|signed (opt-out explained)|told they could withdraw|signed by Dr. Nie|said no problem"
    "|yes if mum agrees|Yes, opted out of marketing"
    "|withdrawn in May, re-consented in June|non-teaching staff form|signed, no expiry|Nov 2026|due 2026-09-14"
    "|1900-01-01|01/01/1970|0000-00-00|9999-12-31|31/02/2026|Opt-out: no|signed by Noel Nee|ann@uni.no agreed"
)


@pytest.mark.parametrize(
    ("texts", "verdict"),
    [(YES, (True, False)), (NO, (False, True)), (NEITHER, (False, False))],
    ids=["yes", "no", "ask"],
)
def test_only_plain_wordings_are_taken_for_yes_or_no(texts, verdict):
    assert [text for text in texts.split("|") if (is_plain_yes(text), is_refusal(text)) != verdict] == []


def test_case_spacing_dates_and_numbers_are_folded_together():
    alike = ["Form 7, signed 2026-09-14", "FORM  112 ,signed 3 October 2026", "form7, Signed Sept 2026"]
    assert len({folded(text) for text in alike}) == 1


def test_wordings_that_may_mean_different_things_stay_apart():
    different = ["signed", "signed?", "not signed", "2", "3", "46279", "x", "-", "may", ""]
    assert len({folded(text) for text in different}) == len(different)
