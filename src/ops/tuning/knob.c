/* A knob's choices, and how they are written. */
#include "ops/tuning/tuning.h"

int fy_knob_count(const fy_knob *knob) {
    int count = 0;

    while (count < FY_MOST_CHOICES && knob->choices[count])
        count++;
    return count;
}

int fy_knob_position(const fy_knob *knob, int32_t value) {
    for (int i = 0; i < fy_knob_count(knob); i++) {
        if (knob->choices[i] == value) return i;
    }
    return -1;
}

bool fy_knob_is_switch(const fy_knob *knob) {
    return fy_knob_count(knob) == 2 && knob->choices[0] == FY_OFF && knob->choices[1] == FY_ON;
}

fy_phrase fy_knob_value(const fy_knob *knob, int32_t value) {
    if (fy_knob_is_switch(knob)) return fy_phrase_of("%s", value == FY_ON ? "on" : "off");
    return fy_phrase_of("%d", value);
}

fy_phrase fy_knob_choices(const fy_knob *knob) {
    fy_phrase list = fy_knob_value(knob, knob->choices[0]);

    for (int i = 1; i < fy_knob_count(knob); i++)
        list = fy_phrase_of("%s, %s", list.text, fy_knob_value(knob, knob->choices[i]).text);
    return list;
}
