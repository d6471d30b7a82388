import { DndContext, PointerSensor, useSensor } from '@dnd-kit/core';
import { arrayMove, SortableContext, useSortable } from '@dnd-kit/sortable';
import { useState } from 'react';
import { CHORES, render } from './host.js';

function Chore({ id }) {
  const { setNodeRef, attributes, listeners, transform } = useSortable({ id });
  const style = { padding: 10, translate: `0 ${transform?.y ?? 0}px` };
  return <p ref={setNodeRef} style={style} {...attributes} {...listeners}>{id}</p>;
}

function Chores() {
  const [order, setOrder] = useState(CHORES);
  const afterLongPress = useSensor(PointerSensor, { activationConstraint: { delay: 250, tolerance: 5 } });
  const finish = ({ active, over }) => setOrder(arrayMove(order, order.indexOf(active.id), order.indexOf(over.id)));
  window.read = () => order;
  return (
    <DndContext sensors={[afterLongPress]} onDragEnd={finish}>
      <SortableContext items={order}>{order.map((id) => <Chore key={id} id={id} />)}</SortableContext>
    </DndContext>
  );
}

render(<Chores />);
