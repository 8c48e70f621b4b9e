roadtest_library(base LINKS ICU::uc pugixml::pugixml)
