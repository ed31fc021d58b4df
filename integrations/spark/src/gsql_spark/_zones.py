"""Spark's names for time zones, as gsql spells them."""

import re

# Spark reads these as java.time.ZoneId.SHORT_IDS does. gsql itself refuses them, since most have other meanings too.
ABBREVIATIONS = {
    "ACT": "Australia/Darwin",
    "AET": "Australia/Sydney",
    "AGT": "America/Argentina/Buenos_Aires",
    "ART": "Africa/Cairo",
    "AST": "America/Anchorage",
    "BET": "America/Sao_Paulo",
    "BST": "Asia/Dhaka",
    "CAT": "Africa/Harare",
    "CNT": "America/St_Johns",
    "CST": "America/Chicago",
    "CTT": "Asia/Shanghai",
    "EAT": "Africa/Addis_Ababa",
    "ECT": "Europe/Paris",
    "IET": "America/Indiana/Indianapolis",
    "IST": "Asia/Kolkata",
    "MIT": "Pacific/Apia",
    "NET": "Asia/Yerevan",
    "NST": "Pacific/Auckland",
    "PLT": "Asia/Karachi",
    "PNT": "America/Phoenix",
    "PRT": "America/Puerto_Rico",
    "SST": "Pacific/Guadalcanal",
    "VST": "Asia/Ho_Chi_Minh",
}


def gsql_zone(name: str) -> str:
    """Respell a value of spark.sql.session.timeZone, in which an offset's fields may have one digit, as in +8:00."""
    if offset := re.fullmatch(r"(?:GMT|UTC?)?([+-])([\d:]+)", name):
        sign, fields = offset.groups()
        return sign + ":".join(field.zfill(2) for field in fields.split(":"))
    return "UTC" if name == "UT" else ABBREVIATIONS.get(name, name)
