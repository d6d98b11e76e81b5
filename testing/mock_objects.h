/* The objects that mocks have made in one state. No real provider may be asked about them, whatever
 * later runs override. They are known by their values, which stay when one is moved or deposed. */
#ifndef HCLRUN_TESTING_MOCK_OBJECTS_H
#define HCLRUN_TESTING_MOCK_OBJECTS_H

#include "value/value.h"

/* Any thread may use it. */
typedef struct MockObjects MockObjects;

MockObjects *mock_objects_new(Arena *arena);

/* Two instances may have one value, so each is counted. */
void mock_objects_add(MockObjects *objects, const Value *object);
void mock_objects_remove(MockObjects *objects, const Value *object);

/* `object` may be NULL. */
bool mock_objects_have(MockObjects *objects, const Value *object);

#endif
