pkg_check_modules(Cairo REQUIRED IMPORTED_TARGET GLOBAL cairo>=1.16 cairo-png cairo-svg)

add_library(pileus_plot STATIC
  axes.c bars.c canvas.c chart.c colours.c contour.c mesh.c text.c ticks.c
  cuts.c echo.c field.c frames.c frame_open.c ground.c recipes.c table.c table_read.c table_survey.c variable.c
  benchmark.c map.c order.c plot.c scene.c section.c series.c
)
target_link_libraries(pileus_plot PUBLIC pileus_process PkgConfig::Cairo PRIVATE pileus_warnings)
