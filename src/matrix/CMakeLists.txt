target_sources(pileus_app PRIVATE
  boeing.c entries.c foreign.c fortran.c market.c matrix.c matrix_file.c table.c team_input.c
)
