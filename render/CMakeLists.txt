roadtest_library(render OPTIMIZE -O1 USES dsl sensors LINKS Boost::headers)
