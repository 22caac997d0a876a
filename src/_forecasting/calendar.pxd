"""A core's calendar."""

from libcpp.vector cimport vector

from surefoot._bridge cimport Index


cdef extern from "surefoot/calendar.hpp" namespace "surefoot" nogil:
    cdef enum class TimeUnit:
        kSeconds

    cdef cppclass Holiday:
        Index day
        double name

    cdef cppclass Calendar:
        double first_time
        double step
        TimeUnit unit
        vector[Holiday] holidays


# `unit` counts the TimeUnits from 0, and `holidays` are pairs of a day and a name.
cdef inline Calendar make_calendar(double first_time, double step, int unit, holidays) except *:
    cdef Calendar calendar
    cdef Holiday holiday
    calendar.first_time, calendar.step, calendar.unit = first_time, step, <TimeUnit>unit
    for holiday.day, holiday.name in holidays:
        calendar.holidays.push_back(holiday)
    return calendar
