# Writes PAGE from TEMPLATE and what PROGRAM prints for --help, so that the two cannot differ.
execute_process(COMMAND ${PROGRAM} --help OUTPUT_VARIABLE HELP COMMAND_ERROR_IS_FATAL ANY)

string(REPLACE "\\" "\\e" HELP "${HELP}")
string(REPLACE "-" "\\-" HELP "${HELP}")
string(REGEX REPLACE "\n([.'])" "\n\\\\&\\1" HELP "${HELP}")

# The help has a title, then commands, options, examples and exit statuses, each after a blank line.
set(layout "^fesolve: ([^\n]*)\n(\n  fesolve .*)\n(\n  \\\\-o, .*)\n\n(Example: .*)\n\nExit status: (.*)\n$")
if(NOT HELP MATCHES "${layout}")
  message(FATAL_ERROR "The layout of `fesolve --help` is not the one that the man page is made from.")
endif()
set(SUMMARY "${CMAKE_MATCH_1}")
set(COMMANDS "${CMAKE_MATCH_2}")
set(OPTIONS "${CMAKE_MATCH_3}")
set(EXAMPLES "${CMAKE_MATCH_4}")
set(STATUSES "${CMAKE_MATCH_5}")

# A row is a term and, after two or more blanks, its meaning, which may go on in the next line.
foreach(table COMMANDS OPTIONS)
  string(REGEX REPLACE "\n\n([^ ])" "\n.PP\n\\1" rows "${${table}}")
  string(REGEX REPLACE "\n\n" "\n" rows "${rows}")
  string(REGEX REPLACE "\n   +" "  " rows "${rows}")
  string(REGEX REPLACE "\n  " "\n.TP\n.B " rows "${rows}")
  string(REGEX REPLACE "  +" "\n\\\\&" rows "${rows}")
  string(STRIP "${rows}" ${table})
endforeach()
file(LOCK ${PAGE}.lock) # two installations from one build would write it at once
configure_file(${TEMPLATE} ${PAGE} @ONLY)
