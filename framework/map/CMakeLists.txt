roadtest_library(map USES geometry LINKS pugixml::pugixml)
