spatter_library(spatter_patterns number.cpp text.cpp)
