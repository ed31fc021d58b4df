"""Writes this folder's workbooks, with XlsxWriter and openpyxl."""

from datetime import date, datetime, time, timedelta

import openpyxl
import xlsxwriter

for name, uses_1904 in (("report.xlsx", False), ("report-1904.xlsx", True)):
    book = xlsxwriter.Workbook(name, {"date_1904": uses_1904})
    hidden, sheet = book.add_worksheet("Lookups"), book.add_worksheet("Sales 2024")
    hidden.write("A1", "not this one")
    sheet.activate()
    hidden.hide()
    day, stamp, clock, span, money = (
        book.add_format({"num_format": code})
        for code in (14, "[$-409]d-mmm-yy h:mm AM/PM;@", "h:mm", "[h]:mm", '[Red]#,##0.00 "dollars"')
    )
    sheet.merge_range("B1:E1", "Sales by region")
    sheet.write_row("B2", ["Made:", "by a script"])
    sheet.write_row("B4", ["region", "code", "day", "at", "opens", "took", "price", "double", "paid"])
    sheet.merge_range("B5:B6", "North")
    sheet.write_rich_string("B8", "So", book.add_format({"bold": True}), "uth")
    for row, code, price in ((4, "007", 1.5), (5, "12", 2), (7, "3", 0.25)):
        sheet.write_string(row, 2, code)
        sheet.write_datetime(row, 3, date(2024, 2, 22 + row), day)
        sheet.write_datetime(row, 4, datetime(2024, 1, row, 23, 59, 59), stamp)
        sheet.write_datetime(row, 5, time(row, 30), clock)
        sheet.write_number(row, 6, row / 4, span)
        sheet.write_number(row, 7, price, money)
        sheet.write_formula(row, 8, f"=H{row + 1}*2", None, price * 2)
        sheet.write_boolean(row, 9, row != 5)
    sheet.write_blank("B30", None, money)

    sheet = book.add_worksheet("Errors")
    sheet.write_row("A1", ["n", "ratio", "uncomputed"])
    for row, ratio in ((1, 0.5), (2, "#DIV/0!")):
        sheet.write_number(row, 0, row)
        sheet.write_formula(row, 1, "=1/2", None, ratio)
        sheet.write_formula(row, 2, "=1+1")

    sheet = book.add_worksheet("Totals")
    for row, cells in enumerate((["item", 2023, 2024], ["a", 1, 2], ["b", 3, 4], ["Total", 4, 6])):
        sheet.write_row(row, 0, cells)

    sheet = book.add_worksheet("Notes")
    for row, cells in enumerate((["n", "s"], [1, "a"], [2, "b"], [], ["Source: none"])):
        sheet.write_row(row, 0, cells)
    book.close()

book = openpyxl.Workbook(iso_dates=True)
book.active.append(["day", "at", "took", "sum"])
book.active.append([date(2024, 2, 29), datetime(1999, 12, 31, 1, 2, 3), timedelta(hours=30), "=1+1"])
book.save("iso.xlsx")

book = openpyxl.Workbook()
book.active.append(["Read this first"])
sheet = book.create_sheet("Data")
for cells in (["typed", "mixed"], ["1.234,5", 1.125], [None, None], ["7", "2,5"]):
    sheet.append(cells)
book.save("typed.xlsx")
