/* Nothing unwinds the stack at run time, so the libraries' tables for that are left out. */
SECTIONS { /DISCARD/ : { *(.eh_frame) } } INSERT AFTER .text;
