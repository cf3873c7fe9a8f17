// Meeus, "Astronomical Algorithms", second edition, 1998: chapters 12, 13, 16, 22 and 25. The sun's longitude is good
// to about 0.01 degrees.
#include "sky/solar_position.h"

#include "base/calendar.h"

#include <math.h>

#define DEGREE (M_PI / 180)

// Since noon on 1 January 2000, in UTC.
static double days_since_j2000(const lx_daylight *when) {
    uint32_t years = when->year - 1, days = 365 * years + years / 4 - years / 100 + years / 400 + when->day;
    for (uint32_t month = 1; month < when->month; month++) days += days_in_month(when->year, month);
    return days - 730120.5 + ((double)when->hour - when->utc_offset_hours) / 24;
}

// Saemundsson's formula, for 1010 hPa and 10 degrees Celsius. It fades out once the sun has set.
static double refraction_degrees(double elevation) {
    const double sunset = -0.575;
    double above = fmax(elevation, sunset);
    double lift = fmax(1.02 / 60 / tan((above + 10.3 / (above + 5.11)) * DEGREE), 0);
    return elevation < sunset ? lift * tan(sunset * DEGREE) / tan(elevation * DEGREE) : lift;
}

SolarPosition solar_position(const lx_daylight *daylight) {
    double days = days_since_j2000(daylight), t = days / 36525;

    double mean_longitude = 280.46646 + t * (36000.76983 + t * 0.0003032);
    double anomaly = (357.52911 + t * (35999.05029 - t * 0.0001537)) * DEGREE;
    double eccentricity = 0.016708634 - t * 0.000042037;
    double center = (1.914602 - t * (0.004817 + t * 0.000014)) * sin(anomaly) +
                    (0.019993 - t * 0.000101) * sin(2 * anomaly) + 0.000289 * sin(3 * anomaly);
    double distance =
        1.000001018 * (1 - eccentricity * eccentricity) / (1 + eccentricity * cos(anomaly + center * DEGREE));

    double node = (125.04 - 1934.136 * t) * DEGREE, nutation = -0.00478 * sin(node), aberration = -0.00569;
    double longitude = (mean_longitude + center + aberration + nutation) * DEGREE;
    double obliquity = (23.4392911 - t * 0.0130042 + 0.00256 * cos(node)) * DEGREE;
    double right_ascension = atan2(cos(obliquity) * sin(longitude), cos(longitude));
    double declination = asin(sin(obliquity) * sin(longitude));

    double sidereal_time = 280.46061837 + 360.98564736629 * days + 0.000387933 * t * t + nutation * cos(obliquity);
    double hour_angle = (sidereal_time + daylight->longitude_degrees) * DEGREE - right_ascension;
    double latitude = daylight->latitude_degrees * DEGREE;
    double east = -cos(declination) * sin(hour_angle);
    double north = sin(declination) * cos(latitude) - cos(declination) * cos(hour_angle) * sin(latitude);
    double up = sin(declination) * sin(latitude) + cos(declination) * cos(hour_angle) * cos(latitude);
    double elevation = atan2(up, hypot(east, north)) / DEGREE;
    return (SolarPosition){fmod(atan2(east, north) / DEGREE + 360, 360), elevation + refraction_degrees(elevation),
                           distance};
}
