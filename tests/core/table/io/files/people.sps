SET LOCALE='UTF-8'.
DATA LIST LIST /name (A12) age (F3.0) income (F8.2) schooling (F1.0) region (F1.0) trust (F2.0) since (SDATE10).
BEGIN DATA.
"José" 31 1200.5 3 2 1 2024/01/30
"Anna" 999 -1 1 1 5 2023/12/01
"Li" 25 0.1 9 2 10 2020/02/29
"none" 58 . 2 1 7 2021/06/15
END DATA.
VALUE LABELS schooling 1 'primary' 2 'secondary' 3 'degree' 4 'doctorate' 9 'refused'
  /region 1 'Süd' 2 'Nord' /trust 1 'not at all' 10 'fully' /age 999 'unknown'.
MISSING VALUES age (999) income (LO THRU -1) schooling (9) name ('none').
VARIABLE LEVEL schooling (ORDINAL) region (NOMINAL).
SAVE OUTFILE='people.sav'.
SAVE OUTFILE='people.zsav' /ZCOMPRESSED.
